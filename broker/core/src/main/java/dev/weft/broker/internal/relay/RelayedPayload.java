package dev.weft.broker.internal.relay;

import dev.weft.broker.internal.mesh.Peer;
import dev.weft.protocol.Hop;
import dev.weft.protocol.LargePayload;

/** Passes another broker's payload on as it arrives. Nothing depends on it but speed: the origin makes up for one that is given up. */
final class RelayedPayload implements Relays.Job {
    private final Peer to;
    private final Hop hop;
    private final LargePayload payload;
    private int next;
    private int idleTicks;

    RelayedPayload(Peer to, Hop hop, LargePayload payload) {
        this.to = to;
        this.hop = hop;
        this.payload = payload;
        payload.keep(to.intake.large());
    }

    @Override
    public int send(int maxParts) {
        int from = next;
        next = to.channel.outbound().sendParts(hop, payload, from, maxParts);
        if (next == from) {
            return 0;
        }
        idleTicks = 0;
        return 1;
    }

    @Override
    public void tick() {
        idleTicks++;
    }

    @Override
    public boolean endIfOver() {
        boolean isOver = next == payload.length()
                || to.session().endReason() != null
                || idleTicks > 2 * Broadcast.PATIENCE_TICKS;
        if (isOver) {
            payload.letGo(to.intake.large());
        }
        return isOver;
    }
}
