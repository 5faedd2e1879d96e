package dev.weft.client.internal.connection;

import dev.weft.protocol.PeerEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes the client from one broker to another with nothing lost, repeated or reordered.
 *
 * <p>It checks that both have the same peers, stops sending, and waits until every broker has what it sent. Then it
 * subscribes at the new broker, which has the whole mesh cut its streams: the old session gets what came before the cut,
 * and the new one, which is not read until the old has ended, gets the rest.
 */
final class Move {
    private static final long STEP_LIMIT_NS = TimeUnit.SECONDS.toNanos(5);

    final BrokerConnection to;

    private final Services services;
    private final BrokerConnection from;
    private final long id;
    private @Nullable Set<Long> oldMesh;
    private @Nullable Set<Long> newMesh;
    private Step step = Step.COMPARING;
    private long stepNs;
    private long settledNs;

    private enum Step {
        COMPARING,
        SETTLING,
        CUTTING
    }

    enum Outcome {
        PENDING,
        DONE,
        /** The client goes on as before. */
        CALLED_OFF,
        /** Neither session has all the messages. */
        BROKEN
    }

    Move(Services services, long id, BrokerConnection from, BrokerConnection to) {
        this.services = services;
        this.from = from;
        this.to = to;
        this.id = id;
        from.listPeers(peers -> oldMesh = mesh(from, peers));
        to.listPeers(peers -> newMesh = mesh(to, peers));
    }

    void tick(long elapsedNs) {
        stepNs += elapsedNs;
    }

    /** When the old broker answered that the others had all that the client had sent. */
    long settledNs() {
        return settledNs;
    }

    Outcome poll() {
        if (step == Step.CUTTING && from.markedMove == id && to.markedMove == id && to.closeReason() == null) {
            return Outcome.DONE;
        }
        boolean troubled = from.saidGoodbye || to.saidGoodbye || to.closeReason() != null || stepNs > STEP_LIMIT_NS;
        if (step == Step.CUTTING) {
            return troubled ? Outcome.BROKEN : Outcome.PENDING;
        }
        if (troubled || to.askedToLeave) {
            return Outcome.CALLED_OFF;
        }
        if (step == Step.COMPARING && oldMesh != null && newMesh != null) {
            if (!oldMesh.equals(newMesh) || Math.abs(from.settledMove) != Math.abs(from.settlingMove)) {
                return Outcome.CALLED_OFF;
            }
            services.outbox().pause();
            from.settlingMove = id;
            from.control.settle(id);
            enter(Step.SETTLING);
        } else if (step == Step.SETTLING && from.settledMove == -id) {

            return Outcome.CALLED_OFF;
        } else if (step == Step.SETTLING && from.settledMove == id) {
            settledNs = services.loop().clock.nanoTime();
            services.subscriptions().onCut(to.control);
            to.control.cut(id, to.clientId, to.key, List.of());
            enter(Step.CUTTING);
        }
        return Outcome.PENDING;
    }

    private void enter(Step next) {
        step = next;
        stepNs = 0;
    }

    private static Set<Long> mesh(BrokerConnection connection, @Nullable List<PeerEntry> peers) {
        var brokers = new HashSet<Long>();
        if (peers != null) {
            brokers.add(connection.broker().incarnation());
            peers.forEach(peer -> brokers.add(peer.incarnation()));
        }
        return brokers;
    }
}
