package dev.weft.broker.internal;

import dev.weft.protocol.Intake;
import dev.weft.protocol.MessageView;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A run of messages, or a large one, that waits in one or more outlets. They share it, and it is paid for once, from its sender's pools. */
final class KeptMessage {
    /** What each outlet after the first pays for its place in the queue. */
    private static final int REFERENCE_COST = 8;

    final byte[] record;
    int length;
    int count;
    int cost;
    int payloadBytes;
    byte @Nullable [] largePayload;
    long publishedNs;
    String fabric;

    private final MessageStore store;
    private Intake intake;
    private int subjectStart;
    private int subjectEnd;
    private int references;

    KeptMessage(MessageStore store, int capacity, Intake intake, String fabric) {
        this.store = store;
        this.record = new byte[capacity];
        this.intake = intake;
        this.fabric = fabric;
    }

    void fill(MessageView message, byte @Nullable [] payload, Intake payer, String cameInBy) {
        length = message.length();
        message.buffer().getBytes(message.offset(), record, 0, length);
        subjectStart = message.subjectStart();
        subjectEnd = subjectStart + message.subjectLength();
        count = message.count();
        cost = message.cost();
        payloadBytes = payload == null ? message.payloadBytes() : payload.length;
        largePayload = payload;
        publishedNs = message.publishedNs();
        fabric = cameInBy;
        intake = payer;
        intake.large().take(largeLength());
    }

    /** The length of a payload that is not in the record, or else zero. */
    int largeLength() {
        return largePayload == null ? 0 : largePayload.length;
    }

    boolean hasSubjectOf(KeptMessage other) {
        return Arrays.equals(record, subjectStart, subjectEnd, other.record, other.subjectStart, other.subjectEnd);
    }

    void retain() {
        intake.small().take(references++ == 0 ? cost : REFERENCE_COST);
    }

    void release() {
        if (--references > 0) {
            intake.small().give(REFERENCE_COST);
            return;
        }
        intake.small().give(cost);
        intake.large().give(largeLength());
        largePayload = null;
        store.recycle(this);
    }
}
