package dev.weft.client.internal.stream;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.protocol.stream.StreamSubjects;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Has copies of plain messages stored, each once, and in order with the client's durable messages of the same subject. No method
 * blocks, takes the client's lock or runs users' code.
 */
public final class CapturedPublishes {

    /** What keeping a copy costs, besides its bytes. */
    private static final int OVERHEAD = 192;

    private final Producer producer;
    private final Calls calls;
    private final long maxBytes;
    private final AtomicLong openBytes = new AtomicLong();

    private final class Copy implements Producer.Listener {
        private final int cost;
        private final Consumer<@Nullable WeftException> outcome;

        Copy(int cost, Consumer<@Nullable WeftException> outcome) {
            this.cost = cost;
            this.outcome = outcome;
        }

        @Override
        public void onStored(long sequence) {
            end(null);
        }

        @Override
        public void onFailed(Throwable error) {
            Reason reason = error instanceof WeftException weft ? weft.reason() : Reason.RESPONDER_FAILED;
            end(
                    reason == Reason.NO_STREAM
                            ? null
                            : new WeftException(
                                    reason,
                                    "A message was published, but its stream has not confirmed it. "
                                            + error.getMessage(),
                                    error));
        }

        @Override
        public void signal() {}

        @Override
        public boolean hasGivenUp() {
            return false;
        }

        @Override
        public boolean isCopy() {
            return true;
        }

        private void end(@Nullable WeftException failure) {
            openBytes.addAndGet(-cost);
            outcome.accept(failure);
        }
    }

    CapturedPublishes(Producer producer, Calls calls, long maxBytes) {
        this.producer = producer;
        this.calls = calls;
        this.maxBytes = maxBytes;
    }

    /** Whether a durable publish could have such a subject, and so many bytes with its headers among them. */
    public boolean canCarry(int subjectLength, int length) {
        return subjectLength <= StreamSubjects.MAX_CAPTURED_LENGTH
                && length <= Item.maxPayload(calls.weft.maxMessageBytes());
    }

    /** While it is false, publishers should be held. It is false only while some outcome is still to come. */
    public boolean hasRoom() {
        return openBytes.get() < maxBytes;
    }

    /**
     * Takes a copy, and keeps the arrays. Throws a {@link WeftException} if no stream could store it, so call it before sending the
     * message itself.
     *
     * @param headers as {@link HeaderCodec} encodes them
     * @param outcome hears once, on a worker and in the subject's order, and must not block: null if the copy is stored or its stream
     *     was removed, and else why it may not be stored
     */
    public void add(String subject, byte[] headers, byte[] payload, Consumer<@Nullable WeftException> outcome) {
        producer.routeOf(subject);
        Item item = Item.of(headers, List.of(ByteBuffer.wrap(payload)), payload.length, calls.weft.maxMessageBytes());
        var copy = new Copy(item.size() + OVERHEAD, outcome);
        openBytes.addAndGet(copy.cost);
        producer.add(subject, item, copy, true);
    }
}
