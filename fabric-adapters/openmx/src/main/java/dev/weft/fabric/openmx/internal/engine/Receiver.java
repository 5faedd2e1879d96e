package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.engine.HeldMessages.Held;
import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Puts one partner's packets together and in order, and knows when an ack is due. */
final class Receiver {
    private static final long ACK_DELAY_NS = MICROSECONDS.toNanos(500);
    private static final int MAX_UNACKED_BYTES = 256 * 1024;

    /** A real node cannot ask for an ack, and expects one after this many messages. */
    private static final int MAX_UNACKED_FROM_REAL = 4;

    private final Partner partner;
    private final HeldMessages pool;
    private final @Nullable Held[] held = new Held[Scoreboard.RANGE];
    private final long[] report = new long[AckPacket.REPORT_WORDS];
    private int heldCount;
    private int next;
    private int unackedMessages;
    private int unackedBytes;
    private long ackDueNs;

    /** Any ack will do, so a message may carry it. */
    private boolean ackWanted;

    /** It has to be an explicit one. */
    private boolean ackUrgent;

    private boolean repaired;

    Receiver(Partner partner, HeldMessages pool, int firstSeqnum) {
        this.partner = partner;
        this.pool = pool;
        next = firstSeqnum;
    }

    /** The first seqnum that has not been delivered. */
    int next() {
        return next;
    }

    void startAt(int seqnum) {
        next = seqnum;
    }

    void onPacket(MessagePacket packet, long nowNs) {
        Sizes sizes = partner.sizes();
        int length = packet.messageLength();
        if (!isCutTo(sizes, length, packet.fragmentNumber(), packet.payloadLength())) {
            partner.onMiscutFrame();
            return;
        }
        int distance = Seqnum.distance(next, packet.seqnum());
        if (distance >= held.length) {
            ackUrgent |= distance >= Seqnum.RANGE / 2; // a duplicate, so our ack was lost
            return;
        }
        int flags = partner.isWeft() ? packet.flags() : 0;
        ackWanted |= (flags & EndpointPacket.ACK_WANTED) != 0;
        int type = packet.type();
        boolean isNew = true;
        if (distance == 0
                && length <= sizes.fragment()
                && held[slot(next)] == null
                && hasRoomFor(type, packet.match(), length)) {
            deliver(type, packet.match(), packet.buffer(), packet.payloadOffset(), length, nowNs);
        } else {
            isNew = hold(packet, distance, sizes);
            ackUrgent |= partner.isWeft() && (distance > 0 || flags != 0);
        }
        if (isNew && (flags & EndpointPacket.REPEATED) != 0) {
            repaired = true;
            ackUrgent = true;
        }
        deliverHeld(nowNs);
    }

    /** Delivers what is whole and next in line, while the handler has room. Returns how many messages that were. */
    int deliverHeld(long nowNs) {
        int count = 0;
        while (heldCount > 0) {
            Held message = held[slot(next)];
            if (message == null || message.missing != 0 || !hasRoomFor(message.type, message.match, message.length)) {
                break;
            }
            held[slot(next)] = null;
            heldCount--;
            // A message of one fragment is held only behind a gap, and the sender is waiting to hear that it closed.
            ackUrgent |= message.length <= partner.sizes().fragment();
            deliver(message.type, message.match, message.bytes, 0, message.length, nowNs);
            pool.giveBack(message);
            count++;
        }
        return count;
    }

    /** How long an explicit ack can wait, in the hope that a message will carry it. */
    long ackDelayNs(long nowNs) {
        if (ackUrgent
                || ackWanted
                || unackedBytes >= MAX_UNACKED_BYTES
                || (unackedMessages >= MAX_UNACKED_FROM_REAL && !partner.isWeft())) {
            return 0;
        }
        return unackedMessages == 0 ? Long.MAX_VALUE : Math.max(0, ackDueNs - nowNs);
    }

    boolean owesAck() {
        return unackedMessages > 0 || ackWanted || ackUrgent;
    }

    void onPiggybackAckSent() {
        unackedMessages = 0;
        unackedBytes = 0;
        ackWanted = false;
    }

    void onExplicitAckSent() {
        onPiggybackAckSent();
        ackUrgent = false;
        repaired = false;
    }

    boolean hasRepaired() {
        return repaired;
    }

    boolean hasGap() {
        return heldCount > 0;
    }

    /** The bitmap of a gap report, good until the next call. */
    long[] report() {
        Arrays.fill(report, 0);
        for (int distance = 0, seen = 0; seen < heldCount; distance++) {
            Held message = held[slot(next + distance)];
            if (message != null) {
                seen++;
                report[distance / Long.SIZE] |= message.missing == 0 ? 1L << distance : 0;
            }
        }
        return report;
    }

    void release() {
        for (Held message : held) {
            if (message != null) {
                pool.giveBack(message);
            }
        }
        Arrays.fill(held, null);
        heldCount = 0;
    }

    /**
     * A real node's fragment size is not on the wire. One with another size fails this check on its first fragment at the
     * latest, so its message is never put together wrongly.
     */
    private static boolean isCutTo(Sizes sizes, int messageLength, int fragment, int payloadLength) {
        return messageLength <= sizes.longestMedium()
                && payloadLength == Math.min(sizes.fragment(), messageLength - fragment * sizes.fragment())
                && (fragment == 0 || payloadLength > 0);
    }

    /** Returns whether the packet brought something new. */
    private boolean hold(MessagePacket packet, int distance, Sizes sizes) {
        int slot = slot(packet.seqnum());
        Held message = held[slot];
        if (message == null) {
            message = pool.take(packet.messageLength(), distance == 0);
            if (message == null) {
                return false;
            }
            message.type = packet.type();
            message.match = packet.match();
            message.missing = -1 >>> (Integer.SIZE - sizes.fragmentsOf(message.length));
            held[slot] = message;
            heldCount++;
        } else if (message.type != packet.type()
                || message.length != packet.messageLength()
                || message.match != packet.match()) {
            partner.count(Event.MALFORMED);
            return false;
        }
        int fragment = packet.fragmentNumber();
        if ((message.missing & (1 << fragment)) == 0) {
            return false;
        }
        message.missing &= ~(1 << fragment);
        message.bytes.putBytes(
                fragment * sizes.fragment(), packet.buffer(), packet.payloadOffset(), packet.payloadLength());
        return true;
    }

    private boolean hasRoomFor(int type, long match, int length) {
        return type == Packet.NOTIFY || partner.handler().hasRoomFor(match, type == Packet.RNDV ? 0 : length);
    }

    private void deliver(int type, long match, DirectBuffer buffer, int offset, int length, long nowNs) {
        next = Seqnum.plus(next, 1);
        if (unackedMessages++ == 0) {
            ackDueNs = nowNs + ACK_DELAY_NS;
        }
        unackedBytes += length;
        partner.deliver(type, match, buffer, offset, length);
    }

    private static int slot(int seqnum) {
        return seqnum & (Scoreboard.RANGE - 1);
    }
}
