package dev.weft.client.internal;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Text;
import dev.weft.protocol.sbe.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a broker among some of the client's URLs. The next URL is tried when the last has failed or is slow, and each
 * again after its own growing pause, so that a host that does not answer delays no other.
 */
final class Dialler {
    private static final long FIRST_BACKOFF_NS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LONGEST_BACKOFF_NS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long STAGGER_NS = TimeUnit.MILLISECONDS.toNanos(300);
    private static final long HOMING_INTERVAL_NS = TimeUnit.SECONDS.toNanos(1);

    /** Left alone, TCP waits ever longer between its own tries, and would be slow to notice that a host is back. */
    private static final long NETWORK_RETRY_NS = TimeUnit.SECONDS.toNanos(3);

    private final ClientAgent agent;
    private final Purpose purpose;
    private final long moverKey;
    private final List<Attempt> attempts = new ArrayList<>();

    enum Purpose {
        /** Each URL once, strictly in order. */
        CONNECT,
        RECONNECT,
        /** The broker is about to stop. */
        LEAVE,
        /** There may be a better broker than the present one. */
        GO_HOME
    }

    private static final class Attempt {
        final FabricUrl url;
        final int rank;

        @Nullable
        Line line;

        @Nullable
        String failure;

        boolean tried;
        long dueNs;
        long startedNs;
        long backoffNs = FIRST_BACKOFF_NS;

        Attempt(FabricUrl url, int rank) {
            this.url = url;
            this.rank = rank;
        }
    }

    /** Takes the present line if the client is to move from there. */
    Dialler(ClientAgent agent, List<FabricUrl> urls, Purpose purpose, @Nullable Line present) {
        this.agent = agent;
        this.purpose = purpose;
        moverKey = present == null ? 0 : present.key;
        long dueNs = agent.clock.nanoTime() + (purpose == Purpose.GO_HOME ? HOMING_INTERVAL_NS : 0);
        for (int rank = 0; rank < urls.size(); rank++) {
            if (present == null || (purpose == Purpose.LEAVE ? rank != present.rank : rank < present.rank)) {
                var attempt = new Attempt(urls.get(rank), rank);
                attempt.dueNs = dueNs;
                attempts.add(attempt);
                dueNs += purpose == Purpose.CONNECT
                        ? agent.options.connectTimeout().toNanos()
                        : STAGGER_NS;
            }
        }
    }

    Purpose purpose() {
        return purpose;
    }

    /** Whether the last try of every URL has failed. */
    boolean hasFailed() {
        return attempts.stream().allMatch(attempt -> attempt.failure != null);
    }

    String failures() {
        return attempts.stream()
                .map(attempt -> attempt.failure)
                .filter(Objects::nonNull)
                .distinct()
                .collect(Collectors.joining(" "));
    }

    /** Returns a line that has completed its handshake, which is then the caller's. The other tries end. */
    @Nullable
    Line poll(long nowNs) {
        for (int i = 0; i < attempts.size(); i++) {
            Attempt attempt = attempts.get(i);
            Line line = attempt.line;
            if (line == null) {
                if (nowNs - attempt.dueNs >= 0 && !(attempt.tried && purpose == Purpose.CONNECT)) {
                    dial(attempt, nowNs);
                }
            } else if (line.closeReason() != null) {
                fail(attempt, line.closeReason(), nowNs);
            } else if (line.isJoined()) {
                attempt.line = null;
                attempt.failure = null;
                pause(attempt, nowNs);
                close();
                return line;
            } else if (nowNs - attempt.startedNs >= patienceNs(line)) {
                fail(
                        attempt,
                        "The broker at %s did not answer in %d ms. Check that it is a Weft broker, and is not paused."
                                .formatted(attempt.url, TimeUnit.NANOSECONDS.toMillis(patienceNs(line))),
                        nowNs);
            }
        }
        return null;
    }

    void close() {
        for (Attempt attempt : attempts) {
            if (attempt.line != null) {
                attempt.line.close();
                attempt.line = null;
            }
        }
    }

    private void dial(Attempt attempt, long nowNs) {
        attempt.tried = true;
        attempt.startedNs = nowNs;
        try {
            attempt.line = moverKey == 0
                    ? new Line(agent, attempt.url, attempt.rank, Role.CLIENT, agent.nextKey())
                    : new Line(agent, attempt.url, attempt.rank, Role.MOVER, moverKey);
            agent.wake();
        } catch (FabricException e) {
            fail(attempt, String.valueOf(e.getMessage()), nowNs);
        }
    }

    private void fail(Attempt attempt, String reason, long nowNs) {
        if (attempt.line != null) {
            attempt.line.close();
            attempt.line = null;
        }
        attempt.failure = Text.printable(reason);
        pause(attempt, nowNs);
        attempts.stream().filter(other -> !other.tried).findFirst().ifPresent(other -> other.dueNs = nowNs);
    }

    private void pause(Attempt attempt, long nowNs) {
        long pauseNs = purpose == Purpose.GO_HOME ? HOMING_INTERVAL_NS : attempt.backoffNs;
        attempt.dueNs = nowNs + pauseNs / 2 + agent.random.nextLong(pauseNs / 2);
        attempt.backoffNs = Math.min(LONGEST_BACKOFF_NS, 2 * attempt.backoffNs);
    }

    private long patienceNs(Line line) {
        long timeoutNs = agent.options.connectTimeout().toNanos();
        // A client that leaves has one try, and its first TLS handshake may take seconds. The broker limits the wait.
        return purpose == Purpose.CONNECT || purpose == Purpose.LEAVE || line.isOnThisHost()
                ? timeoutNs
                : Math.min(timeoutNs, NETWORK_RETRY_NS);
    }
}
