package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.Envelope;
import dev.weft.protocol.Intake;
import dev.weft.protocol.LargePayload;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A run of messages, or a large one, that waits in one or more queues. They share it, and it is paid for once, from its
 * sender's pools.
 */
final class KeptMessage {
    /** What each queue after the first pays for its place. */
    private static final int REFERENCE_COST = 8;

    final byte[] record;
    int length;
    int count;
    int cost;
    int payloadBytes;
    int payloadsStart;

    @Nullable
    LargePayload largePayload;

    Kind kind = Kind.PUBLISH;
    long publisherId;
    long callId;
    int argument;
    long publishedNs;
    String fabric;
    Intake intake;

    /** Its place among all that were kept. */
    long serial;

    /** Null unless it is published, or is a gap in what is. */
    @Nullable
    Publisher publisher;

    /** The group that it is for, or zero. */
    long groupId;

    /** How its large payload gets to the peers, if they relay it. */
    @Nullable
    Broadcast broadcast;

    /** When a request came to this broker. */
    long arrivedNs;

    private final MessageStore store;
    private int subjectStart;
    private int subjectEnd;
    private int references;

    KeptMessage(MessageStore store, int capacity, Intake intake, String fabric) {
        this.store = store;
        this.record = new byte[capacity];
        this.intake = intake;
        this.fabric = fabric;
    }

    void fill(MessageView message, @Nullable LargePayload payload) {
        serial = store.nextSerial();
        publisher = null;
        length = message.length();
        message.buffer().getBytes(message.offset(), record, 0, length);
        subjectStart = message.subjectStart();
        subjectEnd = subjectStart + message.subjectLength();
        payloadsStart = message.payloadsStart();
        count = message.count();
        cost = message.cost();
        payloadBytes = message.totalBytes();
        largePayload = payload;
        kind = message.kind();
        publisherId = message.publisherId();
        callId = message.callId();
        argument = message.argument();
        publishedNs = message.publishedNs();
        groupId = 0;
        if (payload != null) {
            payload.keep(intake.large());
        }
    }

    /** Becomes the one message of a run whose payload's length is at this index. */
    void fill(KeptMessage run, int at, int place) {
        serial = store.nextSerial();
        publisher = run.publisher;
        int framed = run.framedLength(at);
        payloadsStart = run.payloadsStart;
        length = payloadsStart + framed;
        System.arraycopy(run.record, 0, record, 0, payloadsStart);
        System.arraycopy(run.record, at, record, payloadsStart, framed);
        Envelope.resize(record, payloadsStart, length);
        subjectStart = run.subjectStart;
        subjectEnd = run.subjectEnd;
        count = 1;
        cost = Wire.cost(length);
        largePayload = run.largePayload;
        payloadBytes = framed - Wire.PAYLOAD_PREFIX_LENGTH + largeLength();
        kind = run.kind;
        publisherId = run.publisherId;
        setCallId(kind == Kind.PUBLISH ? MessageNumber.plus(run.callId, place) : run.callId);
        argument = run.argument;
        publishedNs = at == payloadsStart ? run.publishedNs : 0;
        arrivedNs = run.arrivedNs;
        groupId = 0;
        if (largePayload != null) {
            largePayload.keep(intake.large());
        }
    }

    /** The bytes of the payload at this index, with its length. */
    int framedLength(int at) {
        return Wire.PAYLOAD_PREFIX_LENGTH + Envelope.payloadLength(record, at);
    }

    /** The length of a payload that is not in the record, or else zero. */
    int largeLength() {
        return largePayload == null ? 0 : largePayload.length();
    }

    void setCallId(long id) {
        callId = id;
        Envelope.setCallId(record, id);
    }

    /** That which pays for most of it. */
    MemoryPool pool() {
        return largePayload == null ? intake.small() : intake.large();
    }

    /** Whether the two must stay in order: they have one subject, or belong to one call. */
    boolean isInSeriesWith(KeptMessage other) {
        return Envelope.isDirect(kind)
                ? callId == other.callId
                : Arrays.equals(record, subjectStart, subjectEnd, other.record, other.subjectStart, other.subjectEnd);
    }

    String subject() {
        return new String(record, subjectStart, subjectEnd - subjectStart, UTF_8);
    }

    /** The hash of its key, or of its subject if it has none. */
    int keyHash() {
        int hash = argument;
        for (int i = subjectStart; argument == 0 && i < subjectEnd; i++) {
            hash = 31 * hash + record[i];
        }
        return hash;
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
        if (largePayload != null) {
            largePayload.letGo(intake.large());
        }
        largePayload = null;
        broadcast = null;
        publisher = null;
        store.recycle(this);
    }
}
