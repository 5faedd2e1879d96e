package dev.weft.broker.internal.lane;

import dev.weft.broker.internal.client.Client;
import dev.weft.broker.internal.client.Subscription;
import dev.weft.broker.internal.group.Group;
import dev.weft.broker.internal.routing.Interest;
import dev.weft.broker.internal.routing.Route;
import dev.weft.broker.internal.session.SendQueue;
import dev.weft.fabric.Commons;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.Wire;
import dev.weft.protocol.lane.Ring;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who would write a direct lane, and who would read it.
 *
 * @param subject empty for replies
 * @param group of the responder, for requests
 * @param isShared whether others than the readers want the messages, and get them through the broker
 * @param longest the longest payload that was seen on the route
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record LanePlan(
        Client writer,
        Kind kind,
        byte[] subject,
        List<Reader> readers,
        @Nullable Group group,
        boolean isShared,
        int longest) {
    private static final int FOR_CALLS = 128 * 1024;
    private static final int FOR_PUBLICATIONS = 512 * 1024;
    private static final int LARGEST = 4 * 1024 * 1024;
    private static final int MESSAGES_IN_RING = 64;

    /** A subscription, or with none a client that reads replies. */
    record Reader(Client client, @Nullable Subscription subscription) {
        SendQueue sendQueue() {
            return subscription == null ? client.sendQueue : subscription.sendQueue;
        }
    }

    /** Returns null unless there are lossless subscriptions that could read a lane, or the one responder there is. */
    static @Nullable LanePlan of(Client writer, BusyRoutes.Tally tally, Route route) {
        var readers = new ArrayList<Reader>();
        Group group = tally.kind == Kind.REQUEST && route.responders != null ? (Group) route.responders.sink : null;
        boolean isShared = !route.interests.isEmpty();
        if (group != null && group.onlyMember() instanceof Subscription responder) {
            readers.add(new Reader(responder.client, responder));
        } else if (tally.kind == Kind.PUBLISH) {
            for (Interest interest : route.interests) {
                if (interest.policy == Policy.HOLD
                        && interest.sink instanceof Subscription taker
                        && taker.client.commons() != null) {
                    readers.add(new Reader(taker.client, taker));
                }
            }
            isShared = readers.size() < route.interests.size() + route.groups.size();
        }
        boolean mayShare = !writer.speaksVersion1()
                && Outbound.fitsRecord(envelopeLength(tally.subject()), tally.longest)
                && route.interests.stream().noneMatch(interest -> interest.captures);
        return readers.isEmpty() || readers.size() > Ring.MAX_READERS || (isShared && !mayShare)
                ? null
                : new LanePlan(writer, tally.kind, tally.subject(), readers, group, isShared, tally.longest);
    }

    /** The way back for a lane of requests. */
    LanePlan forReplies() {
        return new LanePlan(
                readers.get(0).client,
                Kind.REPLY,
                new byte[0],
                List.of(new Reader(writer, null)),
                null,
                false,
                longest);
    }

    boolean isSameRoute(LanePlan other) {
        return writer.equals(other.writer)
                && Arrays.equals(subject, other.subject)
                && (kind != Kind.REPLY || readers.equals(other.readers));
    }

    boolean involves(Client client) {
        return writer.equals(client) || readers.stream().anyMatch(reader -> reader.client.equals(client));
    }

    /** Where all of them can meet, if they can and will. */
    @Nullable
    Commons commons() {
        Commons commons = writer.commons();
        return commons != null && readers.stream().allMatch(reader -> commons.equals(reader.client.commons()))
                ? commons
                : null;
    }

    /** A power of two. */
    int capacity() {
        long wanted = Math.max(kind == Kind.PUBLISH ? FOR_PUBLICATIONS : FOR_CALLS, (long) MESSAGES_IN_RING * longest);
        return Integer.highestOneBit(
                (int) Math.min(Math.min(LARGEST, wanted), writer.intake.small().limit() / 32));
    }

    /** The most that the messages in the lane can cost, should the broker have to take them over. */
    long reservedBytes() {
        int envelopeCost = Wire.cost(envelopeLength(subject));
        return capacity() + (long) Ring.maxUnread(capacity()) * envelopeCost;
    }

    private static int envelopeLength(byte[] subject) {
        return Envelope.of(Kind.PUBLISH, subject, 0, 0, 0, 0).length;
    }
}
