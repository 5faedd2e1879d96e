package dev.weft.broker.internal;

import dev.weft.protocol.Hop;
import dev.weft.protocol.LargePayload;
import dev.weft.protocol.Wire;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** This broker's part in chains: its own {@link Broadcast}s, and the payloads that it passes on for others as they arrive. */
final class Relays {
    /** Below this, the round trips of a chain cost more than the copies. */
    private static final int MIN_PAYLOAD_LENGTH = 256 * 1024;

    private static final int MAX_PASSING = Budget.MAX_PEERS * Wire.MAX_TRANSFERS;

    private final Mesh mesh;
    private final List<Broadcast> broadcasts = new ArrayList<>();
    private final List<Passing> passing = new ArrayList<>();

    /** Nothing depends on it but speed: the origin makes up for one that is given up. */
    private static final class Passing {
        final Peer to;
        final Hop hop;
        final LargePayload payload;
        int next;
        int idleTicks;

        Passing(Peer to, Hop hop, LargePayload payload) {
            this.to = to;
            this.hop = hop;
            this.payload = payload;
        }

        boolean isOver() {
            return next == payload.length()
                    || to.session().endReason() != null
                    || idleTicks > 2 * Broadcast.PATIENCE_TICKS;
        }
    }

    Relays(Mesh mesh) {
        this.mesh = mesh;
    }

    /** Null unless a chain is worth it. The order is by name, so that it stays the same and likely neighbours follow each other. */
    @Nullable
    Broadcast plan(LargePayload payload, List<Interest> interests) {
        if (payload.length() < MIN_PAYLOAD_LENGTH || interests.size() < 2 || mesh.size() < 2) {
            return null;
        }
        var chain = new ArrayList<Peer>();
        for (Interest interest : interests) {
            if (interest.sink instanceof Outlet outlet && outlet.party instanceof Peer peer && peer.mayBeInChains()) {
                chain.add(peer);
            }
        }
        chain.sort(Comparator.comparing(peer -> peer.remote.name()));
        return chain.size() < 2 ? null : new Broadcast(payload, chain, this);
    }

    void add(Broadcast broadcast) {
        broadcasts.add(broadcast);
    }

    void onChain(List<Hop> hops) {
        if (hops.size() < 2 || passing.size() >= MAX_PASSING) {
            return;
        }
        Peer origin = mesh.withSession(hops.get(0).sessionId());
        LargePayload payload = origin == null
                ? null
                : origin.channel.inbound().payloadOf(hops.get(0).transferId());
        Peer to = mesh.find(hops.get(1).incarnation());
        if (payload != null && to != null) {
            payload.keep(to.intake.large());
            to.control().chain(hops.subList(1, hops.size()));
            passing.add(new Passing(to, hops.get(1), payload));
        }
    }

    void onPart(long sessionId, int transferId, int start, DirectBuffer bytes) {
        Peer origin = mesh.withSession(sessionId);
        if (origin != null) {
            origin.channel.inbound().onPart(transferId, start, bytes);
        }
    }

    int doWork() {
        if (broadcasts.isEmpty() && passing.isEmpty()) {
            return 0;
        }
        int work = 0;
        for (int i = 0; i < broadcasts.size(); i++) {
            work += broadcasts.get(i).doWork();
        }
        broadcasts.removeIf(Broadcast::isDone);
        for (int i = 0; i < passing.size(); i++) {
            work += pass(passing.get(i));
        }
        passing.removeIf(Relays::endIfOver);
        return work;
    }

    void tick() {
        broadcasts.forEach(Broadcast::tick);
        passing.forEach(each -> each.idleTicks++);
    }

    private static int pass(Passing each) {
        int from = each.next;
        each.next = each.to.channel.outbound().sendParts(each.hop, each.payload, from);
        if (each.next == from) {
            return 0;
        }
        each.idleTicks = 0;
        return 1;
    }

    private static boolean endIfOver(Passing each) {
        boolean isOver = each.isOver();
        if (isOver) {
            each.payload.letGo(each.to.intake.large());
        }
        return isOver;
    }
}
