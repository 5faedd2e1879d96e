package dev.weft.broker.internal.relay;

import dev.weft.broker.internal.mesh.Peer;
import dev.weft.protocol.Hop;
import dev.weft.protocol.LargePayload;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.Transfer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gets one large payload to several peers along a chain, so that this broker's link carries it once.
 *
 * <p>Each peer is offered the message on its own session, in its usual place, and the message stays in that peer's queue until the peer
 * reports all of it. Only the bytes take the chain. So whatever befalls a relay, this broker can send the rest itself, and order is kept.
 */
final class Broadcast implements Relays.Job {
    /** For a peer to accept an offer, and for bytes to reach it. */
    static final int PATIENCE_TICKS = 10;

    /** For a peer that is still busy with earlier messages. */
    private static final int QUEUE_PATIENCE_TICKS = 30;

    private final LargePayload payload;
    private final List<Target> targets = new ArrayList<>();
    private final Relays relays;
    private boolean isListed;
    private boolean hasStarted;
    private int waitedTicks;

    private static final class Target {
        final Peer peer;

        /** Null until the message has been offered. */
        @Nullable
        Hop hop;

        /** Where the next part from this broker starts, or -1 while the chain feeds it. */
        int next = -1;

        int lastReceived;
        int idleTicks;

        Target(Peer peer) {
            this.peer = peer;
        }

        @Nullable
        Transfer transfer() {
            return hop == null ? null : peer.channel.outbound().find(hop.transferId());
        }

        boolean hasAccepted() {
            Transfer transfer = transfer();
            return transfer != null && transfer.isAccepted();
        }

        boolean isOver() {
            return peer.session().endReason() != null || (hop != null && transfer() == null);
        }

        void feedDirectly() {
            next = Math.max(next, lastReceived);
        }
    }

    /** The payload is read only while some queue keeps the message. */
    Broadcast(LargePayload payload, List<Peer> chain, Relays relays) {
        this.payload = payload;
        this.relays = relays;
        chain.forEach(peer -> targets.add(new Target(peer)));
    }

    /** A peer that has no place in the chain is left to get ordinary chunks. */
    void onOffered(Outbound to, Transfer transfer) {
        for (Target target : targets) {
            if (target.peer.channel.outbound().equals(to) && target.hop == null) {
                target.hop = new Hop(
                        target.peer.remote.incarnation(), target.peer.session().remoteId(), transfer.id());
                transfer.relay();
                if (!isListed) {
                    isListed = true;
                    relays.add(this);
                }
            }
        }
    }

    @Override
    public boolean endIfOver() {
        return targets.isEmpty();
    }

    @Override
    public int send(int maxParts) {
        targets.removeIf(Target::isOver);
        if (!hasStarted && countAccepted() == targets.size()) {
            start();
        }
        int work = 0;
        for (int i = 0; i < targets.size(); i++) {
            Target target = targets.get(i);
            int from = target.next;
            if (from >= 0 && target.hop != null && target.hasAccepted()) {
                target.next = target.peer.channel.outbound().sendParts(target.hop, payload, from, maxParts);
                work += target.next > from ? 1 : 0;
            }
        }
        return work;
    }

    @Override
    public void tick() {
        targets.removeIf(Target::isOver);
        if (hasStarted) {
            feedTheStalled();
        } else if (countAccepted() > 0) {
            // Memory that is reserved for this message may be what another broker's broadcast waits for, so the wait is
            // limited.
            boolean allOffered = targets.stream().allMatch(target -> target.hop != null);
            if (++waitedTicks >= (allOffered ? PATIENCE_TICKS : QUEUE_PATIENCE_TICKS)) {
                start();
            }
        }
    }

    private int countAccepted() {
        int count = 0;
        for (int i = 0; i < targets.size(); i++) {
            count += targets.get(i).hasAccepted() ? 1 : 0;
        }
        return count;
    }

    private void start() {
        hasStarted = true;
        var hops = new ArrayList<Hop>();
        Target head = null;
        for (Target target : targets) {
            if (!target.peer.mayBeInChains()) {
                target.feedDirectly();
            } else if (target.hop != null && target.hasAccepted()) {
                hops.add(target.hop);
                head = head == null ? target : head;
            } else {
                target.peer.leaveOutOfChains();
                target.feedDirectly();
            }
        }
        targets.removeIf(target -> target.hop == null);
        if (head != null) {
            head.peer.control().chain(hops);
            head.feedDirectly();
        }
    }

    /** The first that lacks what the one ahead has is at the break, and those behind it are not to blame. */
    private void feedTheStalled() {
        boolean hasFoundBreak = false;
        int receivedAhead = Integer.MAX_VALUE;
        for (Target target : targets) {
            Transfer transfer = Objects.requireNonNull(target.transfer());
            boolean isIdle =
                    transfer.sent() == target.lastReceived && transfer.isFirstOfSeries() && transfer.isAccepted();
            target.lastReceived = transfer.sent();
            target.idleTicks = isIdle ? target.idleTicks + 1 : 0;
            if (target.idleTicks >= PATIENCE_TICKS) {
                if (!hasFoundBreak && receivedAhead > target.lastReceived) {
                    target.peer.leaveOutOfChains();
                }
                hasFoundBreak = true;
                target.feedDirectly();
            }
            receivedAhead = target.lastReceived;
        }
    }
}
