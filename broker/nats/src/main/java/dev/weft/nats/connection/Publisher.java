package dev.weft.nats.connection;

import dev.weft.nats.jetstream.JetStream;
import dev.weft.nats.wire.Failure;
import dev.weft.nats.wire.HeaderBlock;
import dev.weft.nats.wire.NatsSubjects;
import dev.weft.nats.wire.Parser;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.gateway.ClientPort;
import dev.weft.protocol.gateway.ClientPort.Outcome;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.EncodedHeaders;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Passes one client's messages to the router, in order. While it is held, its connection is not read, which slows the client. If that lasts, its
 * messages are set aside for as far as memory goes, so that the pings behind them are answered.
 */
final class Publisher {
    /** Twice what the kernel lets wait in a client's socket. */
    private static final int MAX_PARKED_BYTES = 8 << 20;

    private static final int OVERHEAD = 128;

    private final Client client;
    private final ClientPort port;
    private final Output output;
    private final Calls calls;
    private final Shared shared;
    private final ArrayDeque<Message> parked = new ArrayDeque<>(0);
    private long parkedBytes;

    /** It has Weft's headers, and the reply subject among them if it has one. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Message(byte[] subject, Slice body, boolean expectsAnswer) {
        long cost() {
            return (long) OVERHEAD + subject.length + body.length();
        }
    }

    Publisher(Client client, ClientPort port, Output output, Calls calls, Shared shared) {
        this.client = client;
        this.port = port;
        this.output = output;
        this.calls = calls;
        this.shared = shared;
    }

    boolean hasParked() {
        return !parked.isEmpty();
    }

    /** Returns false if it has to be offered again. The message has a NATS header block. */
    boolean offer(byte[] subject, @Nullable Bytes reply, Slice given, boolean mayPark) {
        if (hasParked() && !hasRoomToPark(given)) {
            return false;
        }
        var message = new Message(subject, convert(reply, given), reply != null);
        if (!hasParked() && trySend(message)) {
            return true;
        } else if (!((mayPark && port.isOpen()) || hasParked()) || !hasRoomToPark(given)) {
            return false;
        }
        park(message);
        return true;
    }

    /** Publishes a responder's answer in the client's name, and so under its permissions. Returns false if there is no room for it. */
    boolean tryPassOn(byte[] subject, Slice answer) {
        boolean hasRoom = hasRoomToPark(answer);
        if (hasRoom) {
            park(new Message(subject, answer, false));
        }
        return hasRoom;
    }

    /** Returns how many it has sent. */
    int sendParked() {
        int sent = 0;
        for (; hasParked() && trySend(parked.element()); sent++) {
            unpark();
        }
        return sent;
    }

    /** Gives up what is parked, and returns its subjects. */
    Set<ByteBuffer> abandon() {
        var subjects = new LinkedHashSet<ByteBuffer>();
        while (hasParked()) {
            subjects.add(ByteBuffer.wrap(unpark().subject));
        }
        return subjects;
    }

    private void park(Message message) {
        parked.add(new Message(
                message.subject, Slice.of(message.body.headers(), message.body.payload()), message.expectsAnswer));
        parkedBytes += message.cost();
        shared.memory.take(message.cost());
    }

    private Message unpark() {
        Message message = parked.remove();
        parkedBytes -= message.cost();
        shared.memory.give(message.cost());
        return message;
    }

    private boolean hasRoomToPark(Slice message) {
        return parkedBytes < MAX_PARKED_BYTES && shared.memory.used() + message.length() <= shared.memory.limit() / 2;
    }

    private Slice convert(@Nullable Bytes reply, Slice message) {
        if (reply == null && message.headersLength() == 0) {
            return message;
        }
        ByteWriter out = message.length() > ByteQueue.USUAL
                ? new ByteWriter(message.length() + Parser.MAX_LINE_LENGTH)
                : shared.inbound;
        out.truncate(0);
        if (reply != null) {
            EncodedHeaders.put(out, HeaderBlock.REPLY, reply);
        }
        if (message.headersLength() > 0) {
            HeaderBlock.toWeft(message.headers(), out);
        }
        int headersLength = out.length();
        out.put(message.payload());
        return new Slice(out.array(), 0, out.length(), headersLength);
    }

    private boolean trySend(Message message) {
        // With no store they are subjects like any other, which a subscriber may answer.
        if (JetStream.serves(Bytes.of(message.subject))
                && (shared.jetStream.hasStore() || !shared.jetStream.hasWatchers())) {
            return tryServe(message);
        }
        CallAddress call = CallAddress.of(message.subject);
        Outcome outcome = call == null ? publish(message) : answer(call, message.body);
        if (outcome == Outcome.DENIED) {
            output.line(Failure.PUBLISH_DENIED.line(
                    NatsSubjects.toNats(Bytes.of(message.subject)).copy()));
        } else if (outcome == Outcome.ASKED) {
            calls.onAsked(message.subject, replyOf(message));
        } else if (outcome == Outcome.UNHEARD) {
            calls.onUnheard(message.subject, replyOf(message));
        }
        return outcome != Outcome.WAIT;
    }

    /** Subscribers see it too, if the client may publish there. */
    private boolean tryServe(Message message) {
        if (!port.isOpen()
                || !client.jetStream().hasRoomToServe()
                || (shared.jetStream.hasWatchers()
                        && port.mayAsk(message.subject)
                        && port.publish(message.subject, message.body, 0, 0, 0, false) == Outcome.WAIT)) {
            return false;
        }
        client.jetStream().serve(message.subject, message.expectsAnswer ? replyOf(message) : null, message.body);
        return true;
    }

    /** A stream that captures the subject gets a copy, which waits for it while it is away. */
    private Outcome publish(Message message) {
        // A subject that is too long is refused there, if its publisher can be told.
        long stream = message.expectsAnswer || StreamSubjects.canCapture(message.subject)
                ? port.streamOf(message.subject)
                : 0;
        if (stream != 0 && !client.jetStream().hasRoomToStore()) {
            return Outcome.WAIT;
        }
        Bytes key =
                message.body.headersLength() == 0 ? null : EncodedHeaders.find(message.body.headers(), HeaderBlock.KEY);
        Outcome outcome = port.publish(
                message.subject,
                message.body,
                key == null ? 0 : Envelope.keyHash(key.array(), key.offset(), key.length()),
                message.expectsAnswer ? calls.nextId() : 0,
                Calls.TIMEOUT_MS,
                stream != 0);
        if (stream != 0 && (outcome == Outcome.SENT || outcome == Outcome.ASKED)) {
            client.jetStream()
                    .store(stream, message.subject, message.expectsAnswer ? replyOf(message) : null, message.body);
        }
        return outcome;
    }

    private Outcome answer(CallAddress call, Slice body) {
        Bytes error = EncodedHeaders.find(body.headers(), HeaderBlock.SERVICE_ERROR);
        return error == null
                ? port.answer(Kind.REPLY, call.clientId(), call.callId(), body)
                : port.answer(Kind.ERROR, call.clientId(), call.callId(), Slice.of(error.copy()));
    }

    private static Bytes replyOf(Message message) {
        return Objects.requireNonNull(EncodedHeaders.find(message.body.headers(), HeaderBlock.REPLY));
    }
}
