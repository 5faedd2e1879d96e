package dev.weft.fabric.openmx.internal.engine;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.weft.fabric.openmx.internal.engine.HeldMessages.Held;
import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Puts one partner's packets together and in order, and knows when an ack is due. */
final class Receiver {
    /** How far past the next message others are kept: as far as a gap report can tell. */
    static final int EARLY_RANGE = AckPacket.REPORT_WORDS * Long.SIZE;

    private static final long ACK_DELAY_NS = MICROSECONDS.toNanos(500);
    private static final int MAX_UNACKED_BYTES = 256 * 1024;

    private final Partner partner;
    private final HeldMessages pool;
    private final int fragmentLength;
    private final @Nullable Held[] held = new Held[EARLY_RANGE];
    private final long[] report = new long[AckPacket.REPORT_WORDS];
    private int heldCount;
    private int next = Seqnum.FIRST;
    private int unackedFrames;
    private int unackedBytes;
    private long ackDueNs;
    private boolean ackUrgent;

    Receiver(Partner partner, HeldMessages pool, int fragmentLength) {
        this.partner = partner;
        this.pool = pool;
        this.fragmentLength = fragmentLength;
    }

    /** The first seqnum that has not been delivered. */
    int next() {
        return next;
    }

    void startAt(int seqnum) {
        next = seqnum;
    }

    /** Returns false if the packet contradicts our fragment size or the message's other fragments. */
    boolean onPacket(MessagePacket packet, long nowNs) {
        int length = packet.messageLength();
        if (!isCutLikeOurs(length, packet.fragmentNumber(), packet.payloadLength())) {
            return false;
        }
        int distance = Seqnum.distance(next, packet.seqnum());
        if (distance >= EARLY_RANGE) {
            ackUrgent |= distance >= Seqnum.RANGE / 2; // a duplicate, so our ack was lost
            return true;
        }
        if (distance == 0 && length <= fragmentLength && held[slot(next)] == null) {
            deliver(packet.match(), packet.buffer(), packet.payloadOffset(), length, nowNs);
        } else if (!hold(packet, distance)) {
            return false;
        }
        if (heldCount > 0) {
            deliverHeld(nowNs);
        }
        return true;
    }

    /** How long an explicit ack can wait, in the hope that a message will carry it. */
    long ackDelayNs(long nowNs, int window) {
        if (ackUrgent || unackedFrames >= window / 4 || unackedBytes >= MAX_UNACKED_BYTES) {
            return 0;
        }
        return unackedFrames == 0 ? Long.MAX_VALUE : Math.max(0, ackDueNs - nowNs);
    }

    void onPiggybackAckSent() {
        unackedFrames = 0;
        unackedBytes = 0;
    }

    void onExplicitAckSent() {
        onPiggybackAckSent();
        ackUrgent = false;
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
     * The fragment size is not on the wire. A partner with another one fails this check on its first fragment at the
     * latest, so its message stays incomplete instead of being put together wrongly.
     */
    private boolean isCutLikeOurs(int messageLength, int fragment, int payloadLength) {
        return messageLength <= fragmentLength * MessagePacket.MAX_FRAGMENTS
                && payloadLength == Math.min(fragmentLength, messageLength - fragment * fragmentLength)
                && (fragment == 0 || payloadLength > 0);
    }

    private boolean hold(MessagePacket packet, int distance) {
        ackUrgent |= distance > 0 && partner.reportsGaps();
        int slot = slot(packet.seqnum());
        Held message = held[slot];
        if (message == null) {
            message = pool.take(packet.match(), packet.messageLength(), distance == 0);
            if (message == null) {
                return true;
            }
            held[slot] = message;
            heldCount++;
        } else if (message.length != packet.messageLength() || message.match != packet.match()) {
            return false;
        }
        int fragment = packet.fragmentNumber();
        if ((message.missing & (1 << fragment)) != 0) {
            message.missing &= ~(1 << fragment);
            message.bytes.putBytes(
                    fragment * fragmentLength, packet.buffer(), packet.payloadOffset(), packet.payloadLength());
        }
        return true;
    }

    private void deliverHeld(long nowNs) {
        for (Held message = held[slot(next)]; message != null && message.missing == 0; message = held[slot(next)]) {
            held[slot(next)] = null;
            heldCount--;
            // A message of one fragment is held only behind a gap, and the sender is waiting to hear that it closed.
            ackUrgent |= message.length <= fragmentLength;
            deliver(message.match, message.bytes, 0, message.length, nowNs);
            pool.giveBack(message);
        }
    }

    private void deliver(long match, DirectBuffer buffer, int offset, int length, long nowNs) {
        next = Seqnum.plus(next, 1);
        if (unackedFrames == 0) {
            ackDueNs = nowNs + ACK_DELAY_NS;
        }
        unackedFrames += length <= fragmentLength ? 1 : Math.ceilDiv(length, fragmentLength);
        unackedBytes += length;
        partner.handler().onMessage(match, buffer, offset, length);
    }

    private static int slot(int seqnum) {
        return seqnum & (EARLY_RANGE - 1);
    }
}
