package dev.weft.streams.cluster;

import dev.weft.protocol.store.StorePort;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** A storage broker's thread for the log. It runs a {@link MemberAgent} for each {@link Lineup} that it is in. */
final class Member implements ReplicatedLog {
    private static final long OUTSIDE_POLL_NS = TimeUnit.MILLISECONDS.toNanos(100);

    private final ClusterSettings settings;
    private final StorePort port;
    private final Replica replica;
    private final LogDirectory directory;
    private final Lineups lineups;
    private final Doorbell doorbell = new Doorbell();
    private final Thread thread = new Thread(this::run, "weft-log");
    private volatile @Nullable MemberAgent agent;
    private volatile Status withoutAgent = StatusReporter.leaderless("electing", "Starting.");
    private volatile boolean closed;

    private Member(ClusterSettings settings, StorePort port, Replica replica, LogDirectory directory)
            throws IOException {
        this.settings = settings;
        this.port = port;
        this.replica = replica;
        this.directory = directory;
        lineups = new Lineups(settings, port, directory);
    }

    static Member start(ClusterSettings settings, StorePort port, Replica replica) throws IOException {
        var directory = new LogDirectory(settings.directory());
        try {
            var member = new Member(settings, port, replica, directory);
            member.thread.setDaemon(true);
            member.thread.start();
            return member;
        } catch (IOException | RuntimeException e) {
            CloseHelper.close(e::addSuppressed, directory);
            throw e;
        }
    }

    @Override
    public void offer(byte[] command) {
        if (command.length > MAX_COMMAND_LENGTH) {
            throw new IllegalArgumentException(
                    "A command of " + command.length + " bytes is over the limit of " + MAX_COMMAND_LENGTH + ".");
        }
        MemberAgent running = agent;
        if (running != null) {
            running.offer(command);
        }
    }

    @Override
    public Status status() {
        MemberAgent running = agent;
        return running == null ? withoutAgent : running.status();
    }

    @Override
    public void replay() {
        MemberAgent running = agent;
        if (running != null) {
            running.replay();
        }
    }

    @Override
    public List<String> fullDisks() {
        MemberAgent running = agent;
        return running == null ? List.of() : running.fullDisks();
    }

    @Override
    public List<String> members() {
        return lineups.current().names();
    }

    @Override
    public void close() {
        closed = true;
        doorbell.ring();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        while (!closed) {
            if (members().contains(settings.name())) {
                takePart();
            } else {
                waitOutside();
            }
        }
        withoutAgent = StatusReporter.leaderless("failed", "It is closed.");
        CloseHelper.closeAll(e -> Faults.LOG.log(System.Logger.Level.DEBUG, "While closing", e), lineups, directory);
    }

    private void takePart() {
        long id = lineups.current().id();
        var running = new MemberAgent(
                settings.among(members()),
                port,
                replica,
                directory,
                lineups,
                doorbell,
                () -> closed || lineups.current().id() != id);
        agent = running;
        running.run();
        withoutAgent = StatusReporter.leaderless("electing", "The storage brokers change.");
        agent = null;
    }

    private void waitOutside() {
        withoutAgent = StatusReporter.leaderless(
                directory.hasLog() ? "failed" : "refilling",
                "This broker takes no part. If it has been replaced or removed, stop it." + lineups.trouble());
        lineups.poll(false, System.nanoTime());
        doorbell.sleep(OUTSIDE_POLL_NS);
    }
}
