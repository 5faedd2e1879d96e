package dev.weft.streams.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.stream.Batch;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.Slice;
import dev.weft.streams.storage.Command;
import dev.weft.streams.storage.Deduplicator;
import dev.weft.streams.storage.MessageIds;
import dev.weft.streams.storage.StoredStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The batches that share one commit. It gives their messages numbers, and leaves out those that are stored already. */
final class GroupCommit {
    private final StoredStream stream;
    private final BlockWriter writer;
    private final long timeMs;
    private final MessageIds ids = new MessageIds();
    private final Set<Long> producers = new HashSet<>();
    private long next;

    /**
     * What became of a batch.
     *
     * @param reply a sequence number for each message
     * @param stored the messages that the batch has added to the stream, now or when it first came
     * @param first the sequence number at which it did that
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Result(byte[] reply, List<Slice> stored, long first, boolean isRepeat) {}

    GroupCommit(StoredStream stream, int expectedLength) {
        this.stream = stream;
        writer = new BlockWriter(Command.HEADER_LENGTH, expectedLength);
        timeMs = Math.max(System.currentTimeMillis(), stream.lastTimeMs());
        next = stream.next();
    }

    int length() {
        return writer.length();
    }

    boolean isEmpty() {
        return writer.isEmpty();
    }

    /** A producer's second batch may be a repeat of its first, which only the next commit can see. */
    boolean admits(Batch batch) {
        return !producers.contains(batch.producer());
    }

    /** Throws a {@link WeftException} for a batch that a later one has overtaken. */
    Result add(String subject, Batch batch) {
        Deduplicator.Latest latest = stream.repeats.latestOf(batch.producer());
        if (latest != null && latest.batch() > batch.number()) {
            throw new WeftException(Reason.TIMEOUT, "The messages came after their publisher had given them up.");
        }
        if (batch.producer() != 0) {
            producers.add(batch.producer());
        }
        boolean isRepeat = latest != null && latest.batch() == batch.number();
        long first = latest != null && isRepeat ? latest.sequence() : next;
        var label = new BlockWriter.Label(subject.getBytes(UTF_8), timeMs, batch.producer(), batch.number());
        ByteBuffer reply =
                ByteBuffer.allocate(batch.messages().size() * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        var stored = new ArrayList<Slice>(batch.messages().size());
        for (Slice message : batch.messages()) {
            long sequence = first + stored.size();
            MessageIds.Id id = MessageIds.Id.of(label.subject(), message);
            Long known = id == null ? null : sequenceOf(id);
            reply.putLong(known == null ? sequence : known);
            if (known == null || (isRepeat && known == sequence)) {
                stored.add(message);
            }
            if (known == null && !isRepeat) {
                write(id, label, message);
            }
        }
        return new Result(reply.array(), stored, first, isRepeat);
    }

    Command finish() {
        return Command.append(stream.id, stream.next(), writer.finishInPlace(), writer.length());
    }

    private @Nullable Long sequenceOf(MessageIds.Id id) {
        Long stored = stream.repeats.ids.sequenceOf(id);
        return stored == null ? ids.sequenceOf(id) : stored;
    }

    private void write(MessageIds.@Nullable Id id, BlockWriter.Label label, Slice message) {
        if (id != null) {
            ids.add(id, next);
        }
        writer.add(next++, label, message);
    }
}
