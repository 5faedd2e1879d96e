package dev.weft.harness.bench;

import dev.weft.harness.process.ProcessGroup;
import dev.weft.harness.process.TwoHosts;
import dev.weft.harness.process.TwoHosts.Host;
import dev.weft.harness.process.WorkerProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The hosts, servers and two workers of one case, between which any number of runs can be made. */
public final class Rig implements AutoCloseable {
    private static final Duration SETTLING = Duration.ofMillis(20);

    private final List<WorkerProcess> workers = new ArrayList<>();
    private final ProcessGroup group = new ProcessGroup("bench");
    private final Servers servers = new Servers(group);
    private final int mtu;
    private @Nullable TwoHosts hosts;

    Rig(int mtu) {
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
            hosts = TwoHosts.create(mtu);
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
        workers.add(sides.getFirst().start(group, "sending", prefix));
        workers.add(sides.getLast().start(group, "receiving", prefix));
        workers.getLast().order(Worker.Order.ECHO.with()).await(Worker.GRACE);
        workers.getFirst().order(Worker.Order.GREET.with()).await(Worker.GRACE);
    }

    void keepOnSparsePath(boolean keeps) {
        workers.getLast().order(Worker.Order.DETOUR.with(keeps ? 1 : 0)).await(Worker.GRACE);
    }

    void pause() {
        group.pause();
    }

    /** Gives the timers that have come due a moment to run. */
    void resume() throws InterruptedException {
        group.resume();
        Thread.sleep(SETTLING);
    }

    /** Throws {@link BenchException} if a message is lost, repeated or changed, or a connection breaks. */
    Sample run(Load load, long leadInNs, long durationNs) throws IOException, InterruptedException {
        WorkerProcess near = workers.getFirst();
        WorkerProcess far = workers.getLast();
        if (load.measure().isService()) {
            far.order(Worker.Order.CONSUME.with(load.traffic().numbers().toArray()))
                    .await(Worker.GRACE);
            near.order(Worker.Order.GREET.with()).await(Worker.GRACE);
        } else if (!load.measure().isTrip()) {
            far.order(Worker.Order.LISTEN.with(load.size(), load.subscribers())).await(Worker.GRACE);
            near.order(Worker.Order.GREET.with()).await(Worker.GRACE);
        }
        List<CpuTime> atStart = cpuTimes();
        long timedFromNs = System.nanoTime() + leadInNs;
        switch (load.measure()) {
            case EVENTS, JOBS, CALLS, EVENTS_VIRTUAL, MIX ->
                near.order(Worker.Order.PRODUCE.with(LongStream.concat(
                                LongStream.of(leadInNs, durationNs),
                                load.traffic().numbers())
                        .toArray()));
            case PING_PONG -> near.order(Worker.Order.PING.with(load.size(), leadInNs, durationNs));
            case PACED, SPARSE ->
                near.order(Worker.Order.PACE.with(load.size(), leadInNs, durationNs, load.requestsPerSecond()));
            case ONE_WAY, FAN_OUT ->
                near.order(Worker.Order.STREAM.with(load.size(), leadInNs, durationNs, load.subscribers()));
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
        group.close();
        if (hosts != null) {
            hosts.close();
        }
    }

    private Tally awaitTally(Load load, long durationNs) {
        WorkerProcess near = workers.getFirst();
        if (load.measure() == Measure.IDLE) {
            near.order(Worker.Order.GREET.with()).await(Worker.GRACE);
            return new Tally(0, 0, durationNs, Tally.histogram());
        }
        if (load.measure().isTrip()) {
            return Tally.parse(near.await(Worker.GRACE));
        }
        long sent = Long.parseLong(near.await(Worker.GRACE));
        if (load.measure().isService()) {
            workers.getLast().order(Worker.Order.TALLY.with());
        }
        Tally tally = Tally.parse(workers.getLast().await(Worker.GRACE));
        if (tally.total() != sent) {
            throw new BenchException("%d messages were sent and %d came.".formatted(sent, tally.total()));
        }
        return tally;
    }

    private List<ProcessHandle> processes() {
        List<ProcessHandle> all = new ArrayList<>(servers.processes());
        if (workers.size() == 2) {
            all.addFirst(workers.getFirst().process().toHandle());
            all.addLast(workers.getLast().process().toHandle());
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
