package dev.weft.streams.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.ConsumerFacts;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.streams.log.SequenceSet;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** All that the clients of the stream {@code orders} have been told, and what must hold of it. */
final class Ledger {
    static final String STREAM = "orders";

    final List<Sent> sent = new ArrayList<>();

    /** What a reader, and what a consumer, has been told is damaged. */
    final SequenceSet lost = new SequenceSet();

    /** Those of the lost that a member of the consumer has been told of. */
    private final SequenceSet missed = new SequenceSet();

    /** Whether a message may be damaged that has no other copy. */
    private final boolean mayLose;

    private final TreeMap<Long, Sent> bySequence = new TreeMap<>();
    private final List<Sent> deliveries = new ArrayList<>();
    private long events;

    /** One message. Its times count events. */
    static final class Sent {
        PutBatch.Item item;
        int key;
        boolean isDelayed;
        boolean isStored;
        boolean mayBeDeleted;
        boolean isDeleted;
        boolean isSettled;

        long sequence;
        long firstDeliveredAt = Long.MAX_VALUE;
        long acknowledgedAt = Long.MAX_VALUE;
        long heldUntilNs;
    }

    Ledger(boolean mayLose) {
        this.mayLose = mayLose;
    }

    /** A few are larger than a block. */
    Sent write(Agenda agenda) {
        var message = new Sent();
        message.key = agenda.random.nextInt(4);
        message.isDelayed = !mayLose && agenda.oneIn(12);
        var headers = new ByteWriter(0).put(StoreHeaders.encode(StoreHeaders.KEY, "k" + message.key));
        if (message.isDelayed) {
            headers.put(StoreHeaders.encode(StoreHeaders.Option.DELAY.header, "" + agenda.random.nextInt(800)));
        }
        if (agenda.oneIn(2)) {
            headers.put(StoreHeaders.encode(StoreHeaders.ID, "id-" + sent.size()));
        }
        var payload = new byte[Integer.BYTES + agenda.random.nextInt(agenda.oneIn(150) ? 40_000 : 100)];
        agenda.random.nextBytes(payload);
        ByteBuffer.wrap(payload).putInt(sent.size());
        message.item = new PutBatch.Item(
                (STREAM + "." + agenda.random.nextInt(3)).getBytes(UTF_8), Slice.of(headers.view(), Bytes.of(payload)));
        sent.add(message);
        return message;
    }

    void onStored(Sent message, long sequence) {
        require(sequence > 0, "A publish was refused");
        message.isStored = true;
        if (!message.isDelayed) {
            place(message, sequence);
        }
    }

    Sent onSeen(long sequence, byte[] subject, Slice body) {
        byte[] payload = body.payload().copy();
        Sent message = sent.get(ByteBuffer.wrap(payload).getInt());
        require(
                Arrays.equals(payload, message.item.message().payload().copy())
                        && Arrays.equals(subject, message.item.subject()),
                "A message has changed");
        place(message, sequence);
        return message;
    }

    void onDelivered(Sent message, long nowNs, long waitNs) {
        require(
                !message.isSettled,
                "Message " + message.sequence + " came again after its acknowledgement was confirmed");
        require(nowNs >= message.heldUntilNs, "Message " + message.sequence + " is out twice");
        message.heldUntilNs = nowNs + waitNs;
        message.firstDeliveredAt = Math.min(message.firstDeliveredAt, ++events);
        deliveries.add(message);
    }

    void onAcknowledging(Sent message) {
        message.acknowledgedAt = Math.min(message.acknowledgedAt, ++events);
    }

    /** Returns its first message. */
    long onGap(Reply.Gap gap) {
        require(mayLose && gap.isDamage(), gap.detail());
        Matcher range = Pattern.compile("Messages (\\d+) to").matcher(gap.detail());
        require(range.find(), gap.detail());
        long first = Long.parseLong(range.group(1));
        lost.add(first, gap.next());
        return first;
    }

    void onMembersGap(Reply.Gap gap) {
        missed.add(onGap(gap), gap.next());
    }

    void requireCounted(ConsumerFacts consumer) {
        long unacknowledged = sent.stream()
                .filter(each -> each.acknowledgedAt == Long.MAX_VALUE && !each.mayBeDeleted)
                .count();
        require(unacknowledged <= consumer.missed(), "The consumer has not counted all that it has missed");
    }

    boolean isConsumed() {
        return sent.stream()
                .allMatch(each -> each.isStored
                        && (each.acknowledgedAt < Long.MAX_VALUE
                                || each.mayBeDeleted
                                || missed.contains(each.sequence)));
    }

    void requireOrderOfKeys() {
        var latest = new HashMap<Integer, Long>();
        for (Sent each : deliveries) {
            require(
                    isExcused(each) || latest.merge(each.key, each.sequence, Math::max) == each.sequence,
                    "Message " + each.sequence + " came behind a later one of its key");
        }
        var doneAt = new HashMap<Integer, Long>();
        for (Sent each : bySequence.values()) {
            require(
                    each.firstDeliveredAt > doneAt.getOrDefault(each.key, 0L),
                    "Message " + each.sequence + " went out before an earlier one of its key was done");
            doneAt.merge(each.key, isExcused(each) ? 0 : each.acknowledgedAt, Math::max);
        }
    }

    /** The read has begun after all was stored. */
    void requireWhole(List<Sent> read, String filter) {
        for (Sent each : sent) {
            boolean matches = Subjects.matches(filter.getBytes(UTF_8), each.item.subject());
            require(
                    read.contains(each) ? matches && !each.isDeleted : !matches || isExcused(each),
                    "Message " + each.sequence + " is wrongly " + (read.contains(each) ? "in" : "missing from")
                            + " a read of " + filter);
        }
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    private boolean isExcused(Sent message) {
        return message.mayBeDeleted || lost.contains(message.sequence);
    }

    private void place(Sent message, long sequence) {
        require(
                message.sequence == 0 || message.sequence == sequence,
                "Message " + message.sequence + " is stored again as " + sequence);
        require(
                bySequence.computeIfAbsent(sequence, each -> message).equals(message),
                "Two messages have the number " + sequence);
        message.sequence = sequence;
    }
}
