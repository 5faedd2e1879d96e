package dev.weft.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Injects faults into a world, and keeps track of the clients and subjects that each can have touched. */
final class Faults {
    private static final Duration LONGEST_HARMLESS = Duration.ofSeconds(30);
    private static final Duration UNTIL_SILENCE_SHOWS = Duration.ofSeconds(3);

    /** After which a lost broker has been given up, and its publishers too. */
    private static final Duration AFTERMATH = Duration.ofSeconds(43);

    /** What was done, for the report of a failure. */
    final List<String> log = new ArrayList<>();

    private final World world;
    private final Traffic traffic;
    private final Consumer<String> restart;
    private final Set<World.Process> broken = new HashSet<>();
    private final Set<Source> lost = new HashSet<>();
    private final Set<Reader> late = new HashSet<>();
    private boolean overlap;
    private boolean mayHaveLostJobs;
    private int underWay;
    private Duration aftermath = Duration.ZERO;

    Faults(World world, Traffic traffic, Consumer<String> restart) {
        this.restart = restart;
        this.world = world;
        this.traffic = traffic;
    }

    /** Whether a fault so far can have cost the reader a message. Of faults that overlap, all can. */
    boolean explainsGapOf(Reader reader) {
        return overlap
                || broken.contains(reader.client)
                || late.contains(reader)
                || lost.stream().anyMatch(source -> Reader.matches(reader.pattern, source.subject));
    }

    /** Likewise for the group. The jobs that a member had are lost with it. */
    boolean explainsLostJobs() {
        return overlap
                || mayHaveLostJobs
                || !lost.isEmpty()
                || traffic.workers.stream().anyMatch(worker -> broken.contains(worker.client));
    }

    /** Brokers that are apart cannot tell each other of it. */
    void onSubscribed(Reader reader) {
        if (underWay > 0) {
            late.add(reader);
        }
    }

    void inject(int count) {
        overlap |= count > 1;
        var hosts = new ArrayList<>(traffic.hosts);
        Collections.shuffle(hosts, world.random);
        for (int i = 0; i < count; i++) {
            injectAt(hosts.get(i));
            world.run(upTo(Duration.ofSeconds(3)));
            if (world.random.nextInt(3) == 0) {
                traffic.addReader();
            }
        }
        world.runUntil("the faults are over", () -> underWay == 0);
    }

    /** How long it may take until every loss has been told. */
    Duration aftermath() {
        return overlap ? AFTERMATH : aftermath;
    }

    private void injectAt(String host) {
        switch (world.random.nextInt(12)) {
            case 0, 1 -> pause(host, outage());
            case 2, 3 -> isolate(host, outage());
            case 4, 5, 6 -> kill(host, false);
            case 7 -> kill(host, true);
            case 8 -> stop(host);
            case 9 -> cutLinks(host);
            case 10 -> killRemotePublisher();
            default -> restartWorker();
        }
    }

    /** Mostly short, since those are quicker to run, and sometimes longer than anything is kept. */
    private Duration outage() {
        return switch (world.random.nextInt(16)) {
            case 0 -> AFTERMATH;
            case 1 -> LONGEST_HARMLESS;
            default -> upTo(Duration.ofSeconds(5));
        };
    }

    private void pause(String host, Duration time) {
        begin("pause " + host, time, () -> {});
        world.brokerProcess(host).pause(time);
        onApart(host, time);
    }

    private void isolate(String host, Duration time) {
        begin("isolate " + host, time, () -> world.network.rejoin(host));
        if (world.hosts().size() > traffic.hosts.size() && world.random.nextBoolean()) {
            // Its links stay dead until their silence shows. A client may be back before that, and find its broker
            // alone.
            begin("unnoticed", UNTIL_SILENCE_SHOWS, () -> {});
            mayHaveLostJobs |= traffic.clientsOf(host).anyMatch(traffic::isRemote);
            world.network.isolateUnnoticed(host);
        } else {
            world.network.isolate(host);
        }
        onApart(host, time);
        traffic.clients.stream()
                .filter(client -> client.host.equals(host) && traffic.isRemote(client))
                .forEach(broken::add);
    }

    private void onApart(String host, Duration time) {
        traffic.clientsOf(host).filter(traffic::isRemote).forEach(broken::add);
        // Their broker may be in no position to say which jobs it has handed out.
        mayHaveLostJobs |= traffic.clientsOf(host).anyMatch(traffic::isRemote) && traffic.hasHadWorkerAt(host);
        if (time.compareTo(LONGEST_HARMLESS) > 0) {
            lost.addAll(traffic.sources);
            traffic.clientsOf(host).forEach(broken::add);
        }
    }

    private void kill(String host, boolean withClients) {
        Duration down = upTo(Duration.ofSeconds(3));
        begin((withClients ? "lose " : "kill ") + host, down, () -> restart.accept(host));
        mayHaveLostJobs |= traffic.hasHadWorkerAt(host);
        traffic.clientsOf(host).forEach(broken::add);
        world.brokerProcess(host).kill();
        if (withClients) {
            traffic.clientsOf(host).toList().forEach(this::kill);
        }
    }

    private void kill(World.Process client) {
        client.kill();
        traffic.sources.stream().filter(source -> source.client.equals(client)).forEach(lost::add);
        aftermath = Duration.ofSeconds(10);
    }

    private void stop(String host) {
        log.add("stop " + host);
        underWay++;
        traffic.clientsOf(host).filter(client -> !traffic.canMove(client)).forEach(broken::add);
        World.Process broker = world.brokerProcess(host);
        world.broker(host).stop();
        restartWhenStopped(broker);
    }

    private void restartWhenStopped(World.Process broker) {
        world.after(upTo(Duration.ofSeconds(1)), () -> {
            if (broker.alive) {
                restartWhenStopped(broker);
            } else {
                restart.accept(broker.host);
                underWay--;
            }
        });
    }

    private void cutLinks(String host) {
        log.add("cut the links of " + host);
        traffic.clientsOf(host).forEach(broken::add);
        world.network.cut(link -> link.host.equals(host) && world.random.nextBoolean());
    }

    private void killRemotePublisher() {
        log.add("kill the remote publisher");
        traffic.clients.stream().filter(traffic::isRemote).forEach(client -> {
            broken.add(client);
            kill(client);
        });
    }

    private void restartWorker() {
        Worker worker = world.pick(traffic.workers);
        if (!worker.isDisposed() && worker.client.alive) {
            worker.dispose();
            begin("restart a worker on " + worker.client.host, upTo(Duration.ofSeconds(2)), traffic::addWorker);
        }
    }

    private void begin(String fault, Duration time, Runnable end) {
        log.add(fault + " for " + time.toMillis() + " ms at " + world.elapsed().toMillis());
        underWay++;
        world.after(time, () -> {
            end.run();
            world.after(Duration.ofSeconds(1), () -> underWay--);
        });
    }

    private Duration upTo(Duration most) {
        return Duration.ofMillis(1 + world.random.nextInt((int) most.toMillis()));
    }
}
