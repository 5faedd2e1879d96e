package dev.weft.nats.connection;

import dev.weft.nats.wire.HeaderBlock;
import dev.weft.nats.wire.NatsSubjects;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.EncodedHeaders;
import dev.weft.protocol.stream.Slice;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One client's requests that responders of the SDK have got. Their answers reach it as messages to its reply subjects. */
final class Calls {
    /** NATS does not say how long a requester waits. */
    static final int TIMEOUT_MS = 120_000;

    /** Beyond so many, the oldest is given up. */
    private static final int MAX_OPEN = 16_384;

    private static final byte[] SUBJECT = HeaderBlock.ascii("Nats-Subject");
    private static final Bytes UNAVAILABLE = Bytes.of(HeaderBlock.ascii("503"));
    private static final Bytes BAD_REQUEST = Bytes.of(HeaderBlock.ascii("400"));
    private static final Bytes FAILED = Bytes.of(HeaderBlock.ascii("500"));
    private static final Bytes LOST =
            Bytes.of(HeaderBlock.ascii("The responder was lost, and may have begun the request."));
    private static final int MAX_ERROR_BYTES = 4096;

    private final Subscriptions subscriptions;
    private final boolean wantsNoResponders;
    private final BiConsumer<byte[], Slice> elsewhere;
    private final Map<Long, Call> open = new LinkedHashMap<>(2);
    private long nextId = 1;

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Call(byte[] subject, byte[] inbox, long sinceNs) {}

    /** The consumer takes the answers to subjects that the client has not subscribed to itself. */
    Calls(Subscriptions subscriptions, boolean wantsNoResponders, BiConsumer<byte[], Slice> elsewhere) {
        this.elsewhere = elsewhere;
        this.subscriptions = subscriptions;
        this.wantsNoResponders = wantsNoResponders;
    }

    long nextId() {
        return nextId;
    }

    /** For the request that had the {@link #nextId}. */
    void onAsked(byte[] subject, Bytes reply) {
        long nowNs = System.nanoTime();
        for (Iterator<Call> oldest = open.values().iterator(); oldest.hasNext(); oldest.remove()) {
            if (nowNs - oldest.next().sinceNs < TimeUnit.MILLISECONDS.toNanos(TIMEOUT_MS) && open.size() < MAX_OPEN) {
                break;
            }
        }
        byte[] inbox = inboxOf(reply);
        if (inbox != null) {
            open.put(nextId, new Call(subject, inbox, nowNs));
        }
        nextId++;
    }

    void onUnheard(byte[] subject, Bytes reply) {
        byte[] inbox = inboxOf(reply);
        if (inbox != null) {
            tellUnheard(new Call(subject, inbox, 0));
        }
    }

    void onAnswer(MessageView answer) {
        Call call = answer.kind() == Kind.ACCEPTED ? null : open.remove(answer.callId());
        if (call == null) {
            return;
        }
        Slice message = answer.messagesInPlace().get(0);
        switch (answer.kind()) {
            case NO_RESPONDER -> tellUnheard(call);
            case RESPONDER_LOST -> answer(call.inbox, failure(LOST, UNAVAILABLE));
            case ERROR ->
                answer(
                        call.inbox,
                        failure(
                                new Bytes(
                                        message.array(),
                                        message.payloadOffset(),
                                        Math.min(MAX_ERROR_BYTES, message.payloadLength())),
                                answer.argument() == 1 ? BAD_REQUEST : FAILED));
            default -> answer(call.inbox, message);
        }
    }

    private void tellUnheard(Call call) {
        if (wantsNoResponders) {
            ByteWriter headers = EncodedHeaders.put(new ByteWriter(64), HeaderBlock.STATUS, UNAVAILABLE);
            EncodedHeaders.put(headers, SUBJECT, NatsSubjects.toNats(Bytes.of(call.subject)));
            subscriptions.matching(call.inbox).stream()
                    .limit(1)
                    .forEach(first -> first.deliver(
                            NatsSubjects.toNats(Bytes.of(call.inbox)), null, Slice.of(headers.view(), Bytes.NONE)));
        }
    }

    /** To a reply subject as the client wrote it. */
    void answer(Bytes reply, Slice message) {
        byte[] inbox = inboxOf(reply);
        if (inbox != null) {
            answer(inbox, message);
        }
    }

    private void answer(byte[] inbox, Slice message) {
        List<Subscription> matching = subscriptions.matching(inbox);
        for (int i = 0; i < matching.size(); i++) {
            matching.get(i).deliver(NatsSubjects.toNats(Bytes.of(inbox)), null, message);
        }
        if (matching.isEmpty()) {
            elsewhere.accept(inbox, message);
        }
    }

    private static Slice failure(Bytes text, Bytes code) {
        ByteWriter headers = EncodedHeaders.put(new ByteWriter(128), HeaderBlock.SERVICE_ERROR, text);
        return Slice.of(
                EncodedHeaders.put(headers, HeaderBlock.SERVICE_ERROR_CODE, code)
                        .view(),
                Bytes.NONE);
    }

    /** Null if nobody could subscribe to it. */
    static byte @Nullable [] inboxOf(Bytes reply) {
        try {
            return NatsSubjects.toWeft(reply, false);
        } catch (ProtocolException e) {
            return null;
        }
    }
}
