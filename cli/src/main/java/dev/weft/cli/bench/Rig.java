package dev.weft.cli.bench;

import dev.weft.cli.hosts.TwoHosts;
import dev.weft.cli.hosts.TwoHosts.Host;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The hosts, servers and two workers of one case, between which any number of runs can be made. */
public final class Rig implements AutoCloseable {
    private static final Duration SETTLING = Duration.ofMillis(20);

    private final List<WorkerProcess> workers = new ArrayList<>();
    private final Servers servers = new Servers();
    private final int mtu;
    private @Nullable TwoHosts hosts;

    Rig(int mtu) throws IOException {
        this.mtu = mtu;
    }

    public int mtu() {
        return mtu;
    }

    public Servers servers() {
        return servers;
    }

    /** They are made at the first call, and are this case's own, so that every port is free. */
    public TwoHosts hosts() {
        if (hosts == null) {
            try {
                hosts = TwoHosts.create(mtu);
            } catch (TwoHosts.UnavailableException e) {
                throw new BenchException(String.valueOf(e.getMessage()), e);
            }
        }
        return hosts;
    }

    public List<String> launcher(Host host) {
        return hosts().on(host, List.of());
    }

    /** Returns once the workers hear each other, on subjects that nobody else uses. */
    void start(Case which) throws IOException, InterruptedException {
        List<Side> sides = which.deploy(this);
        String prefix = "bench." + UUID.randomUUID().toString().substring(0, 6);
        var firstFailure = new CompletableFuture<String>();
        workers.add(new WorkerProcess(sides.getFirst(), "sending", prefix, firstFailure));
        workers.add(new WorkerProcess(sides.getLast(), "receiving", prefix, firstFailure));
        workers.getLast().order(Worker.Order.ECHO).await();
        workers.getFirst().order(Worker.Order.GREET).await();
    }

    void keepOnSparsePath(boolean keeps) {
        workers.getLast().order(Worker.Order.DETOUR, keeps ? 1 : 0).await();
    }

    void pause() {
        Signals.stop(processes());
    }

    /** Gives the timers that have come due a moment to run. */
    void resume() throws InterruptedException {
        Signals.resume(processes());
        Thread.sleep(SETTLING);
    }

    /** Throws {@link BenchException} if a message is lost, repeated or changed, or a connection breaks. */
    Sample run(Load load, long leadInNs, long durationNs) throws IOException, InterruptedException {
        WorkerProcess near = workers.getFirst();
        WorkerProcess far = workers.getLast();
        if (load.measure().isService()) {
            far.order(Worker.Order.CONSUME, load.traffic().numbers().toArray()).await();
            near.order(Worker.Order.GREET).await();
        } else if (!load.measure().isTrip()) {
            far.order(Worker.Order.LISTEN, load.size(), load.subscribers()).await();
            near.order(Worker.Order.GREET).await();
        }
        List<CpuTime> atStart = cpuTimes();
        long timedFromNs = System.nanoTime() + leadInNs;
        switch (load.measure()) {
            case EVENTS, JOBS, CALLS, EVENTS_VIRTUAL, MIX ->
                near.order(
                        Worker.Order.PRODUCE,
                        LongStream.concat(
                                        LongStream.of(leadInNs, durationNs),
                                        load.traffic().numbers())
                                .toArray());
            case PING_PONG -> near.order(Worker.Order.PING, load.size(), leadInNs, durationNs);
            case PACED, SPARSE ->
                near.order(Worker.Order.PACE, load.size(), leadInNs, durationNs, load.requestsPerSecond());
            case ONE_WAY, FAN_OUT ->
                near.order(Worker.Order.STREAM, load.size(), leadInNs, durationNs, load.subscribers());
            case IDLE, START_UP -> {}
        }
        // Reading the meters takes CPU time, so it is done just before the timed part and just before its end.
        long marginNs = Math.min(leadInNs / 20, durationNs / 10);
        sleepUntil(timedFromNs - marginNs);
        double allocatedBefore = servers.allocatedByBrokers();
        long meteredFromNs = System.nanoTime();
        List<CpuTime> before = cpuTimes();
        sleepUntil(timedFromNs + durationNs - marginNs / 4);
        List<CpuTime> after = cpuTimes();
        double allocated = servers.allocatedByBrokers() - allocatedBefore;
        double allocatedPerSecond = allocated * 1e9 / (System.nanoTime() - meteredFromNs);

        Map<String, Double> shares = new LinkedHashMap<>();
        double compilers = 0;
        for (int i = 0; i < after.size(); i++) {
            String name = i == 0 ? "sender" : i == after.size() - 1 ? "receiver" : "server" + i;
            shares.put(name, after.get(i).shareSince(before.get(i)));
            compilers += after.get(i).compilerShareSince(atStart.get(i));
        }
        return new Sample(awaitTally(load, durationNs), shares, compilers, allocatedPerSecond);
    }

    @Override
    public void close() {
        Signals.resume(processes());
        workers.forEach(WorkerProcess::close);
        servers.close();
        if (hosts != null) {
            hosts.close();
        }
    }

    private Tally awaitTally(Load load, long durationNs) {
        WorkerProcess near = workers.getFirst();
        if (load.measure() == Measure.IDLE) {
            near.order(Worker.Order.GREET).await();
            return new Tally(0, 0, durationNs, Tally.histogram());
        }
        if (load.measure().isTrip()) {
            return Tally.parse(near.await());
        }
        long sent = Long.parseLong(near.await());
        if (load.measure().isService()) {
            workers.getLast().order(Worker.Order.TALLY);
        }
        Tally tally = Tally.parse(workers.getLast().await());
        if (tally.total() != sent) {
            throw new BenchException("%d messages were sent and %d came.".formatted(sent, tally.total()));
        }
        return tally;
    }

    private List<ProcessHandle> processes() {
        List<ProcessHandle> all = new ArrayList<>(servers.processes());
        if (workers.size() == 2) {
            all.addFirst(workers.getFirst().handle());
            all.addLast(workers.getLast().handle());
        }
        return all;
    }

    private List<CpuTime> cpuTimes() {
        return processes().stream().map(CpuTime::new).toList();
    }

    private static void sleepUntil(long timeNs) throws InterruptedException {
        TimeUnit.NANOSECONDS.sleep(timeNs - System.nanoTime());
    }
}
