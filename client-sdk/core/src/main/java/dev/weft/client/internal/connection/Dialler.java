package dev.weft.client.internal.connection;

import dev.weft.client.internal.loop.EventLoop;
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

    private final ConnectionManager manager;
    private final EventLoop loop;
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
        GO_HOME,
        /** The present link rests on a certificate that is going out of use. The same broker will do. */
        RENEW
    }

    private static final class Attempt {
        final FabricUrl url;
        final int rank;

        @Nullable
        BrokerConnection connection;

        @Nullable
        String failure;

        int tries;
        long dueNs;
        long startedNs;
        long backoffNs = FIRST_BACKOFF_NS;

        Attempt(FabricUrl url, int rank) {
            this.url = url;
            this.rank = rank;
        }
    }

    /** Takes the present connection if the client is to move from there. */
    Dialler(ConnectionManager manager, List<FabricUrl> urls, Purpose purpose, @Nullable BrokerConnection present) {
        this.manager = manager;
        loop = manager.services.loop();
        this.purpose = purpose;
        moverKey = present == null ? 0 : present.key;
        long dueNs = loop.clock.nanoTime() + (purpose == Purpose.GO_HOME ? HOMING_INTERVAL_NS : 0);
        for (int rank = 0; rank < urls.size(); rank++) {
            if (present == null || isWorthTrying(rank, present.rank)) {
                var attempt = new Attempt(urls.get(rank), rank);
                attempt.dueNs = dueNs;
                attempts.add(attempt);
                dueNs += purpose == Purpose.CONNECT
                        ? loop.options.connectTimeout().toNanos()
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

    /** A first try may have led back to the broker that is stopping, or have run out of time in the process's first TLS handshake. */
    boolean hasFailedTwice() {
        return attempts.stream()
                .allMatch(attempt -> attempt.failure != null && attempt.tries > (attempt.connection == null ? 1 : 2));
    }

    String failures() {
        return attempts.stream()
                .map(attempt -> attempt.failure)
                .filter(Objects::nonNull)
                .distinct()
                .collect(Collectors.joining(" "));
    }

    /** Returns a connection that has completed its handshake, which is then the caller's. The other tries end. */
    @Nullable
    BrokerConnection poll(long nowNs) {
        for (int i = 0; i < attempts.size(); i++) {
            Attempt attempt = attempts.get(i);
            BrokerConnection connection = attempt.connection;
            if (connection == null) {
                if (nowNs - attempt.dueNs >= 0 && !(attempt.tries > 0 && purpose == Purpose.CONNECT)) {
                    dial(attempt, nowNs);
                }
            } else if (connection.closeReason() != null) {
                fail(attempt, connection.closeReason(), nowNs);
            } else if (connection.isJoined()) {
                attempt.connection = null;
                attempt.failure = null;
                pause(attempt, nowNs);
                close();
                return connection;
            } else if (nowNs - attempt.startedNs >= patienceNs(connection)) {
                fail(
                        attempt,
                        "The broker at %s did not answer in %d ms. Check that it is a Weft broker, and is not paused."
                                .formatted(attempt.url, TimeUnit.NANOSECONDS.toMillis(patienceNs(connection))),
                        nowNs);
            }
        }
        return null;
    }

    void close() {
        for (Attempt attempt : attempts) {
            if (attempt.connection != null) {
                attempt.connection.close();
                attempt.connection = null;
            }
        }
    }

    private boolean isWorthTrying(int rank, int present) {
        return purpose == Purpose.LEAVE
                ? rank != present
                : rank < present || (purpose == Purpose.RENEW && rank == present);
    }

    private void dial(Attempt attempt, long nowNs) {
        attempt.tries++;
        attempt.startedNs = nowNs;
        try {
            attempt.connection = moverKey == 0
                    ? new BrokerConnection(
                            manager.services, attempt.url, attempt.rank, Role.CLIENT, manager.keys.getAsLong())
                    : new BrokerConnection(manager.services, attempt.url, attempt.rank, Role.MOVER, moverKey);
            loop.wake();
        } catch (FabricException e) {
            fail(attempt, String.valueOf(e.getMessage()), nowNs);
        }
    }

    private void fail(Attempt attempt, String reason, long nowNs) {
        if (attempt.connection != null) {
            attempt.connection.close();
            attempt.connection = null;
        }
        attempt.failure = Text.printable(reason);
        pause(attempt, nowNs);
        attempts.stream().filter(other -> other.tries == 0).findFirst().ifPresent(other -> other.dueNs = nowNs);
    }

    private void pause(Attempt attempt, long nowNs) {
        long pauseNs = purpose == Purpose.GO_HOME || purpose == Purpose.RENEW ? HOMING_INTERVAL_NS : attempt.backoffNs;
        attempt.dueNs = nowNs + pauseNs / 2 + manager.random.nextLong(pauseNs / 2);
        attempt.backoffNs = Math.min(LONGEST_BACKOFF_NS, 2 * attempt.backoffNs);
    }

    private long patienceNs(BrokerConnection connection) {
        long timeoutNs = loop.options.connectTimeout().toNanos();
        // A client that leaves has two tries, and its first TLS handshake may take seconds. The broker limits the wait.
        return (purpose != Purpose.RECONNECT && purpose != Purpose.GO_HOME) || connection.isOnThisHost()
                ? timeoutNs
                : Math.min(timeoutNs, NETWORK_RETRY_NS);
    }
}
