package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.wire.Mac;
import dev.weft.fabric.openmx.internal.wire.Packet;

/**
 * All of the protocol for one endpoint. It takes frames and time as arguments, and does no I/O.
 *
 * @param place where it is
 * @param endpoint its sessions
 * @param discovery its peer table
 * @param counters where it counts odd events
 */
public record Node(Place place, Endpoint endpoint, Discovery discovery, FabricCounters counters) {
    /** Takes any bytes at all. */
    public void onFrame(Packet packet, long nowNs) {
        if (!packet.isWellFormed() || !Mac.isUnicast(packet.source())) {
            counters.increment(Event.MALFORMED);
            return;
        }
        long destination = packet.destination();
        if (destination != place.mac() && (destination != Mac.BROADCAST || packet.type() != Packet.RAW)) {
            return;
        }
        if (packet.source() == place.mac() && !place.neighbours().exist()) {
            return;
        }
        if (Discovery.handles(packet.type())) {
            discovery.onPacket(packet, nowNs);
        } else {
            endpoint.onPacket(packet, nowNs);
        }
    }

    /** Runs the timers and sends what is waiting. Returns the amount of work done. */
    public int onTime(long nowNs) {
        return discovery.onTime(nowNs) + endpoint.onTime(nowNs);
    }

    public long idleLimitNs(long nowNs) {
        return Math.min(discovery.idleLimitNs(nowNs), endpoint.idleLimitNs(nowNs));
    }
}
