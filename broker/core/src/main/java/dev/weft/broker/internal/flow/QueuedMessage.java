package dev.weft.broker.internal.flow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.Intake;
import dev.weft.protocol.LargePayload;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.Transfer;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A run of messages, or a large one, that waits in one or more queues. They share it, and it is paid for once, from its
 * sender's pools.
 */
public final class QueuedMessage {
    /** What each queue after the first pays for its place. */
    private static final int REFERENCE_COST = 8;

    public final byte[] record;
    public int length;
    public int count;
    public int cost;
    public int payloadBytes;
    int payloadsStart;

    @Nullable
    public LargePayload largePayload;

    public Kind kind = Kind.PUBLISH;
    public long publisherId;
    public long callId;
    public int argument;
    public long publishedNs;
    public String fabric;
    public Intake intake;

    /** Its place among all that were kept. */
    public long serial;

    /** Null unless it is published, or is a gap in what is. */
    @Nullable
    public Publisher publisher;

    /** Whether one group alone has it, which may then change it instead of a copy. */
    public boolean isExclusive;

    /** The group that it is for, or zero. */
    public long groupId;

    /** Is told of each offer of its large payload, if peers relay that. */
    public @Nullable BiConsumer<Outbound, Transfer> relay;

    /** {@code HOLD}, unless this is one peer's own copy, which only subscriptions with such a policy want. */
    public Policy policy = Policy.HOLD;

    /** When a request came to this broker. */
    public long arrivedNs;

    private final MessagePool pool;
    private int subjectStart;
    private int subjectEnd;
    private int references;

    QueuedMessage(MessagePool pool, int capacity, Intake intake, String fabric) {
        this.pool = pool;
        this.record = new byte[capacity];
        this.intake = intake;
        this.fabric = fabric;
    }

    void fill(MessageView message, @Nullable LargePayload payload) {
        serial = pool.nextSerial();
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
    void fill(QueuedMessage run, int at, int place) {
        int framed = run.framedLength(at);
        copyEnvelope(run);
        length = payloadsStart + framed;
        System.arraycopy(run.record, at, record, payloadsStart, framed);
        Envelope.resize(record, payloadsStart, length);
        count = 1;
        cost = Wire.cost(length);
        payloadBytes = framed - Wire.PAYLOAD_PREFIX_LENGTH + largeLength();
        setCallId(kind == Kind.PUBLISH ? MessageNumber.plus(run.callId, place) : run.callId);
        publishedNs = at == payloadsStart ? run.publishedNs : 0;
    }

    /** Becomes a copy of the whole run. */
    void fill(QueuedMessage run) {
        copyEnvelope(run);
        length = run.length;
        System.arraycopy(run.record, payloadsStart, record, payloadsStart, length - payloadsStart);
        count = run.count;
        cost = run.cost;
        payloadBytes = run.payloadBytes;
        callId = run.callId;
        publishedNs = run.publishedNs;
    }

    /** What it keeps in memory, with a large payload. */
    public int weight() {
        return cost + largeLength();
    }

    /** The bytes of the payload at this index, with its length. */
    int framedLength(int at) {
        return Wire.PAYLOAD_PREFIX_LENGTH + Envelope.payloadLength(record, at);
    }

    /** The length of a payload that is not in the record, or else zero. */
    int largeLength() {
        return largePayload == null ? 0 : largePayload.length();
    }

    public void setCallId(long id) {
        callId = id;
        Envelope.setCallId(record, id);
    }

    /** That which pays for most of it. */
    public MemoryPool payer() {
        return largePayload == null ? intake.small() : intake.large();
    }

    /** Whether the two must stay in order: they have one subject, or belong to one call. */
    public boolean isInSeriesWith(QueuedMessage other) {
        return Envelope.isDirect(kind)
                ? callId == other.callId
                : Arrays.equals(record, subjectStart, subjectEnd, other.record, other.subjectStart, other.subjectEnd);
    }

    public String subject() {
        return new String(record, subjectStart, subjectEnd - subjectStart, UTF_8);
    }

    /** The hash of its key, or of its subject if it has none. */
    public int keyHash() {
        int hash = argument;
        for (int i = subjectStart; argument == 0 && i < subjectEnd; i++) {
            hash = 31 * hash + record[i];
        }
        return hash;
    }

    public void retain() {
        intake.small().take(references++ == 0 ? cost : REFERENCE_COST);
    }

    public boolean isShared() {
        return references > 1;
    }

    public void release() {
        assert references > 0 : "a message is released twice";
        if (--references > 0) {
            intake.small().give(REFERENCE_COST);
            return;
        }
        intake.small().give(cost);
        if (largePayload != null) {
            largePayload.letGo(intake.large());
        }
        largePayload = null;
        relay = null;
        isExclusive = false;
        policy = Policy.HOLD;
        publisher = null;
        pool.recycle(this);
    }

    private void copyEnvelope(QueuedMessage run) {
        serial = pool.nextSerial();
        publisher = run.publisher;
        payloadsStart = run.payloadsStart;
        System.arraycopy(run.record, 0, record, 0, payloadsStart);
        subjectStart = run.subjectStart;
        subjectEnd = run.subjectEnd;
        largePayload = run.largePayload;
        kind = run.kind;
        publisherId = run.publisherId;
        argument = run.argument;
        arrivedNs = run.arrivedNs;
        groupId = 0;
        if (largePayload != null) {
            largePayload.keep(intake.large());
        }
    }
}
