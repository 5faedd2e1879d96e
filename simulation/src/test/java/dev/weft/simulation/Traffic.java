package dev.weft.simulation;

import dev.weft.client.Subscribe;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Light traffic of every kind that is published, from clients on some hosts and one that is on a network. */
final class Traffic {
    private static final String REMOTE = "remote";

    final List<World.Process> clients = new ArrayList<>();
    final List<Source> sources = new ArrayList<>();
    final List<Reader> readers = new ArrayList<>();
    final List<Worker> workers = new ArrayList<>();
    Consumer<Reader> onSubscribed = reader -> {};
    boolean allMove;

    /** Those that have clients. */
    final List<String> hosts;

    private final World world;
    private final Subscribe group;
    private final Set<World.Process> movers = new HashSet<>();
    private final Set<String> workersHosts = new HashSet<>();

    Traffic(World world, List<String> hosts) {
        this.world = world;
        this.hosts = hosts;
        group = world.random.nextInt(3) == 0 ? Subscribe.group("g").byKey() : Subscribe.group("g");
    }

    void start() {

        for (String host : hosts) {
            boolean moves = allMove || world.random.nextBoolean();
            clients.add(moves ? world.roam(host, hosts) : world.connect(host));
            if (moves) {
                movers.add(clients.get(clients.size() - 1));
            }
        }
        clients.add(world.start(
                REMOTE, WeftOptions.defaults().withUrls("slow://" + hosts.get(0) + ",slow://" + hosts.get(1))));
        movers.add(clients.get(clients.size() - 1));
        for (int count = 1 + world.random.nextInt(2); count > 0; count--) {
            addWorker();
        }
        for (int i = 0; i < 3; i++) {
            addReader();
        }
        world.runUntil(
                "all are active",
                () -> readers.stream().allMatch(reader -> reader.active)
                        && workers.stream().allMatch(worker -> worker.active));
        for (World.Process client : clients) {
            addSource(client, "jobs." + sources.size());
        }
        addSource(world.pick(clients), "news");
        world.actors.add(() -> workers.stream()
                .filter(worker -> !worker.isDisposed())
                .forEach(worker -> workersHosts.add(brokerOf(worker.client))));
        world.run(Duration.ofMillis(300));
    }

    void addReader() {
        String pattern =
                world.pick(List.of(">", "jobs.*", "news", "*.1", "jobs." + world.random.nextInt(4), "silence"));
        var reader = new Reader(world, pickAlive(), pattern, world.pick(List.of(500.0, 1e9)), true);
        reader.onActive = () -> sources.forEach(source -> promise(reader, source));
        readers.add(reader);
        onSubscribed.accept(reader);
    }

    void addWorker() {
        workers.add(
                Worker.start(world, pickAlive(), "jobs.*", group, Duration.ofMillis(world.random.nextInt(2) * 20L)));
    }

    boolean isRemote(World.Process client) {
        return client.host.equals(REMOTE);
    }

    boolean canMove(World.Process client) {
        return movers.contains(client);
    }

    /** Those that live, and have that broker now. */
    Stream<World.Process> clientsOf(String host) {
        return clients.stream()
                .filter(client -> client.alive && brokerOf(client).equals(host));
    }

    boolean hasHadWorkerAt(String host) {
        return workersHosts.contains(host);
    }

    int jobsPublished() {
        return sources.stream()
                .filter(source -> source.subject.startsWith("jobs."))
                .mapToInt(source -> source.emitted)
                .sum();
    }

    private static String brokerOf(World.Process client) {
        return client.latestEvent == null
                ? client.host
                : client.latestEvent.url().replaceFirst(".*//", "");
    }

    private World.Process pickAlive() {
        return world.pick(clients.stream().filter(client -> client.alive).toList());
    }

    private void addSource(World.Process client, String subject) {
        var source = new Source(
                sources.size(), client, subject, () -> world.random.nextInt(300) == 0 ? 17_000 : Source.MIN_SIZE);
        sources.add(source);
        readers.forEach(reader -> promise(reader, source));
        source.publishPacedFlux(world, 1);
    }

    private static void promise(Reader reader, Source source) {
        if (Reader.matches(reader.pattern, source.subject)) {
            reader.expect(source);
        }
    }
}
