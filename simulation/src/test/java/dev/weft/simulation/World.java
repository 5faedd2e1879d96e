package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.BrokerSettings;
import dev.weft.broker.BrokerStatus;
import dev.weft.broker.LatencyListener;
import dev.weft.broker.internal.BrokerAgent;
import dev.weft.client.ConnectionEvent;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.client.internal.Client;
import dev.weft.client.internal.ClientAgent;
import dev.weft.fabric.Capabilities;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.PollingLoop;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.agrona.concurrent.CachedNanoClock;
import reactor.core.publisher.Mono;

/** Real brokers and clients on one thread. Time moves in steps, and the seed decides who runs in which order. */
final class World implements AutoCloseable {
    static final int BUDGET = 16 * 1024 * 1024;
    static final int MAX_MESSAGE = 1024 * 1024;
    static final Duration STEP = Duration.ofMillis(2);
    private static final Duration START = Duration.ofHours(1);
    private static final int MOST_TO_CHECK_ALL = 20;

    final Random random;
    final CachedNanoClock clock = new CachedNanoClock();
    final Network network;

    /** What the test does in each step. */
    final List<Runnable> actors = new ArrayList<>();

    LatencyListener latencies = LatencyListener.NONE;

    /** A long run or a large mesh takes longer ones. */
    Duration step = STEP;

    private final Map<String, Process> brokers = new TreeMap<>();
    private final TreeMap<Long, List<Runnable>> timers = new TreeMap<>();
    private final List<Process> processes = new ArrayList<>();

    /** A broker or a client, with the tasks that a client's workers would run. */
    final class Process {
        final String host;
        final Fabrics fabrics;
        final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
        PollingLoop.DutyCycle agent;
        Weft weft;
        final List<ConnectionEvent> events = new ArrayList<>();
        ConnectionEvent latestEvent;
        long pausedUntilNs;
        boolean alive = true;

        Process(String host) {
            this.host = host;
            fabrics = network.fabricsOn(host);
            processes.add(this);
        }

        void kill() {
            if (!alive) {
                return;
            }
            alive = false;
            processes.remove(this);
            brokers.remove(host, this);
            fabrics.close();
        }

        void pause(Duration time) {
            pausedUntilNs = clock.nanoTime() + time.toNanos();
        }

        private void run() {
            if (!alive || clock.nanoTime() < pausedUntilNs) {
                return;
            }
            agent.doWork(clock.nanoTime());
            agent.doUnlockedWork();
            for (int count = tasks.size(); count > 0; count--) {
                tasks.remove().run();
            }
            if (agent instanceof BrokerAgent && agent.isDone()) {
                kill();
            }
        }
    }

    World(long seed) {
        random = new Random(seed);
        network = new Network(random, clock);
        clock.update(START.toNanos());
    }

    static BrokerSettings settings(String host) {
        return BrokerSettings.named(host).withMaxMessage(MAX_MESSAGE).withMemoryBudget(BUDGET);
    }

    /** Starts brokers with the test settings, and waits until they all know each other. */
    void startMesh(String... hosts) {
        for (String host : hosts) {
            startBroker(settings(host));
        }
        awaitMesh();
    }

    /** The broker connects to those that are running, over both network fabrics. */
    void startBroker(BrokerSettings settings) {
        startBroker(settings.name(), settings);
    }

    void startBroker(String home, BrokerSettings settings) {
        var listen = new ArrayList<FabricUrl>();
        var peers = new ArrayList<>(settings.peers());
        listen.add(new FabricUrl("local", home));
        for (String scheme : List.of("fast", "slow")) {
            listen.add(new FabricUrl(scheme, home));
            brokers.keySet().forEach(host -> peers.add(new FabricUrl(scheme, host)));
        }
        startExactly(home, settings.withListen(listen).withPeers(peers));
    }

    /** The broker has one routed fabric, and is told of one other broker. */
    void startWithSeed(String host, String seed) {
        network.forgetClosedLinks();
        startExactly(settings(host)
                .withListen(List.of(new FabricUrl("local", host), new FabricUrl("slow", host)))
                .withPeers(List.of(new FabricUrl("slow", seed))));
    }

    /** Starts those that are not running, ten in each tick and with the first as their seed. */
    void growTo(List<String> hosts) {
        for (int i = brokers.size(); i < hosts.size(); i++) {
            startWithSeed(hosts.get(i), hosts.get(0));
            if (i % 10 == 0) {
                run(Duration.ofMillis(100));
            }
        }
        awaitMesh();
    }

    /** The broker listens and connects only where its settings say. */
    void startExactly(BrokerSettings settings) {
        startExactly(settings.name(), settings);
    }

    private void startExactly(String host, BrokerSettings settings) {
        var process = new Process(host);
        process.agent = new BrokerAgent(settings, random.nextLong(), process.fabrics, clock, latencies);
        brokers.put(host, process);
    }

    /** Connects a client that prefers its own host's broker, and otherwise takes any of these. */
    Process roam(String host, List<String> others) {
        String urls = others.stream()
                .filter(other -> !other.equals(host))
                .map(other -> ",slow://" + other)
                .collect(Collectors.joining());
        return start(host, WeftOptions.defaults().withMemoryBudget(4 * BUDGET).withUrls("local://" + host + urls));
    }

    /** Runs a task after some simulated time. */
    void after(Duration time, Runnable task) {
        timers.computeIfAbsent(clock.nanoTime() + time.toNanos(), dueNs -> new ArrayList<>())
                .add(task);
    }

    /** Waits for a result, and returns it or throws its error. */
    <T> T await(Mono<T> result) {
        CompletableFuture<T> future = result.toFuture();
        runUntil("there is a result", future::isDone);
        return future.join();
    }

    static LongStream seeds(int count) {
        Long seed = Long.getLong("seed");
        long first = Long.getLong("firstSeed", 0);
        return seed == null ? LongStream.range(first, first + Long.getLong("seeds", count)) : LongStream.of(seed);
    }

    void awaitMesh() {
        runUntil(
                "the mesh is whole",
                () -> hosts().stream().allMatch(host -> status(host).peers().size() == brokers.size() - 1));
    }

    Process connect(String host, Capabilities fabric, WeftOptions options) {
        return start(host, options.withUrls(fabric.scheme() + "://" + host));
    }

    /** A client that uses the URLs in its options. */
    Process start(String host, WeftOptions options) {
        var process = new Process(host);
        var agent = new ClientAgent(options, random.nextLong(), process.fabrics, clock, process.tasks::add);
        process.agent = agent;
        process.weft = Client.of(agent, () -> after(Duration.ofMillis(20), process::kill));
        process.weft.events().subscribe(event -> {
            process.latestEvent = event;
            process.events.add(event);
        });
        var connected = agent.connected();
        runUntil("the client is connected", connected::isDone);
        connected.join();
        return process;
    }

    Process connect(String host, WeftOptions options) {
        return connect(host, Network.LOCAL, options);
    }

    Process connect(String host) {
        return connect(host, WeftOptions.defaults().withMemoryBudget(BUDGET));
    }

    List<String> hosts() {
        return List.copyOf(brokers.keySet());
    }

    Duration elapsed() {
        return Duration.ofNanos(clock.nanoTime()).minus(START);
    }

    Process brokerProcess(String host) {
        return brokers.get(host);
    }

    BrokerAgent broker(String host) {
        return (BrokerAgent) brokers.get(host).agent;
    }

    BrokerStatus status(String host) {
        return broker(host).status();
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void run(Duration time) {
        for (long steps = time.dividedBy(step); steps > 0; steps--) {
            step();
        }
    }

    /** Returns the simulated time that it took. */
    Duration runUntil(String what, BooleanSupplier condition) {
        long startNs = clock.nanoTime();
        while (!condition.getAsBoolean()) {
            if (clock.nanoTime() - startNs > Duration.ofSeconds(120).toNanos()) {
                throw new AssertionError("never happened: " + what + "; "
                        + hosts().stream()
                                .limit(MOST_TO_CHECK_ALL)
                                .map(this::status)
                                .toList());
            }
            step();
        }
        return Duration.ofNanos(clock.nanoTime() - startNs);
    }

    @Override
    public void close() {
        List.copyOf(processes).forEach(Process::kill);
    }

    private void step() {
        clock.advance(step.toNanos());
        while (!timers.isEmpty() && timers.firstKey() <= clock.nanoTime()) {
            timers.pollFirstEntry().getValue().forEach(Runnable::run);
        }
        List.copyOf(actors).forEach(Runnable::run);
        var order = new ArrayList<>(processes);
        Collections.shuffle(order, random);
        order.forEach(Process::run);
        if (random.nextInt(10) == 0) {
            for (String host : brokers.size() > MOST_TO_CHECK_ALL ? List.of(pick(hosts())) : brokers.keySet()) {
                BrokerStatus status = status(host);
                assertThat(status.memoryUsedBytes()).as("memory on %s", host).isBetween(0L, status.memoryBudgetBytes());
            }
        }
    }
}
