package dev.weft.streams.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Text;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.log.StoredMessage;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.Producers;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;

/** Stores a stream's new messages. */
public final class Appender {
    private static final byte[] COPIES = StoreHeaders.encode(PutBatch.COPIES, "");
    private static final byte[] LIFTED = StoreHeaders.encode(PutBatch.LIFTED, "");
    private static final byte[] JETSTREAM = StoreHeaders.encode(PutBatch.JETSTREAM, "");
    private static final byte[] IN_ORDER = StoreHeaders.encode(PutBatch.IN_ORDER, "");

    private final ServedStream served;
    private final StoredStream stream;
    private final StoreHeaders headers;
    private final Retention retention;

    /**
     * Repeats of messages before this are passed on all the same: a leader that was deposed may have stored them and no more, and
     * no subscriber would be told of a gap.
     */
    private final long inheritedUntil;

    @SuppressWarnings("this-escape") // retention only keeps it for later
    public Appender(ServedStream served, LongPredicate isWanted, long inheritedUntil) {
        this.served = served;
        this.inheritedUntil = inheritedUntil;
        stream = served.stream;
        headers = served.shared.headers;
        retention = new Retention(served, this, isWanted);
    }

    public Retention retention() {
        return retention;
    }

    public void onPut(Call call) throws IOException {
        Bytes flags = call.request().headers();
        boolean isJetStream = startsWith(flags, 0, JETSTREAM);
        int liftedAt = isJetStream ? JETSTREAM.length : startsWith(flags, 0, COPIES) ? COPIES.length : 0;
        boolean areCopies = liftedAt > 0;
        PutBatch batch = PutBatch.decode(
                StreamSubjects.subjectOfPut(call.subject()), call.request().payload());
        List<PutBatch.Item> items = batch.items();
        if (startsWith(flags, liftedAt, LIFTED)) {
            int skipped = liftedAt + LIFTED.length;
            items.set(
                    0,
                    new PutBatch.Item(
                            items.get(0).subject(),
                            Slice.of(
                                    new Bytes(flags.array(), flags.offset() + skipped, flags.length() - skipped),
                                    items.get(0).message().payload())));
        }
        Producers.Outcome outcome = stream.producers.find(batch.producer(), batch.number());
        if (outcome == null) {
            outcome = store(batch, !areCopies, isJetStream, startsWith(flags, 0, IN_ORDER));
        } else if (!areCopies && outcome.first() < inheritedUntil) {
            passOnAgain(outcome, items);
        }
        if (isJetStream) {
            StreamConfig config = stream.config();
            served.end(
                    call,
                    new Reply.Stored(
                            config.name(),
                            config.rules().isSilent(),
                            config.maxMessages() > 0 && stream.holdings.live.size() >= config.maxMessages(),
                            outcome.first(),
                            outcome.results()));
            return;
        }
        var reply = new ByteWriter(items.size() * Long.BYTES);
        for (int i = 0; i < items.size(); i++) {
            reply.putLong(outcome.resultOf(i));
        }
        served.send(call, Slice.of(reply.array()), true);
    }

    /** Stores messages that no producer will send again, and returns what became of each. */
    public Producers.Outcome store(List<PutBatch.Item> items, boolean passesOn) throws IOException {
        return store(new PutBatch(0, 0, 0, items), passesOn, false, false);
    }

    /** Stores a message that only one consumer gets, and returns its number: or {@link PutBatch#FULL} if it is refused, or less than that for a repeat. */
    public long storeForOne(byte[] subject, Slice body) throws IOException {
        long timeMs = prepare(body.length());
        var admission = new Admission(served, timeMs, false, false);
        long result = admission.admit(subject, body);
        append(admission.stored, Producers.Outcome.NONE, false);
        return admission.stored.isEmpty() && result > 0 ? -1 : Math.max(PutBatch.FULL, result);
    }

    /** The messages have the next numbers. */
    void append(List<StoredMessage> messages, Producers.Outcome outcome, boolean passesOn) throws IOException {
        int length = 0;
        for (StoredMessage message : messages) {
            length += Block.HEADER_LENGTH
                    + Block.MESSAGE_HEADER_LENGTH
                    + message.subject().length
                    + message.body().length();
        }
        BlockWriter out = new BlockWriter(length + length / 128).from(outcome.producer(), outcome.number());
        messages.forEach(message -> message.writeTo(out));
        served.journal.apply(
                new Command.Append(stream.id, stream.next(), stream.next() + messages.size(), outcome, out.finish()),
                stream.config().sync());
        List<StoredMessage> visible = stream.holdings.hidden.isEmpty()
                ? messages
                : messages.stream()
                        .filter(message -> stream.holdings.live.contains(message.sequence()))
                        .toList();
        for (int i = 0; i < visible.size(); i++) {
            served.views.onStored(visible.get(i).subject(), visible.get(i).sequence());
        }
        retention.onStored(messages, visible);
        if (passesOn && !visible.isEmpty()) {
            served.journal.whenCommitted(stream.id, () -> served.shared.republisher.pass(stream.id, visible));
        }
    }

    private Producers.Outcome store(PutBatch batch, boolean passesOn, boolean isJetStream, boolean isInOrder)
            throws IOException {
        Producers.Outcome latest = stream.producers.latestOf(batch.producer());
        if (latest != null && latest.number() > batch.number()) {
            throw new Refusal(Code.TIMEOUT, "The messages came after their publisher had given them up.");
        } else if (batch.openBefore() > 0 && (latest == null || latest.number() != batch.number() - 1)) {
            throw Refusal.notNow("The batch before this one is missing.");
        }
        long bytes = 0;
        for (PutBatch.Item item : batch.items()) {
            requireFitting(item);
            bytes += item.message().length()
                    + (long) Block.HEADER_LENGTH
                    + Block.MESSAGE_HEADER_LENGTH
                    + item.subject().length;
        }
        var admission = new Admission(
                served, prepare(bytes), batch.openBefore() > 0 && latest != null && latest.endsFull(), isJetStream);
        var results = new long[batch.items().size()];
        for (int i = 0; i < results.length; i++) {
            results[i] = admission.admit(
                    batch.items().get(i).subject(), batch.items().get(i).message());
            if (isInOrder && results[i] < 0) {
                Arrays.fill(results, i + 1, results.length, PutBatch.Rejection.BEHIND.result());
                break;
            }
        }
        var outcome = new Producers.Outcome(
                batch.producer(),
                batch.number(),
                batch.openBefore(),
                stream.next(),
                admission.stored.size() == results.length ? new long[0] : results);
        append(admission.stored, outcome, passesOn);
        return outcome;
    }

    /** Returns the time for the new messages. */
    private long prepare(long bytes) throws IOException {
        long timeMs = served.stamp();
        served.requireReady();
        served.journal.requireRoom(bytes, served.shared.mesh.broker());
        retention.expireIfDue(timeMs);
        return Math.max(timeMs, stream.lastTimeMs());
    }

    private void requireFitting(PutBatch.Item item) {
        if (!stream.captures(item.subject())) {
            throw new Refusal(
                    Code.NO_STREAM,
                    "The stream " + stream.name() + " does not capture "
                            + Text.quoted(new String(item.subject(), UTF_8))
                            + ". Check the subject, or edit the stream.");
        }
        if (headers.read(item.message()).has(StoreHeaders.Option.FOR)) {
            throw new Refusal(
                    Code.BAD_PAYLOAD,
                    "A message cannot be published to one consumer. Drive a dead letter again instead.");
        }
    }

    private void passOnAgain(Producers.Outcome outcome, List<PutBatch.Item> items) {
        var messages = new ArrayList<StoredMessage>();
        long next = outcome.first();
        for (int i = 0; i < items.size(); i++) {
            if (outcome.resultOf(i) == next && stream.holdings.live.contains(next++)) {
                messages.add(new StoredMessage(
                        next - 1, items.get(i).subject(), 0, items.get(i).message()));
            }
        }
        served.journal.whenCommitted(stream.id, () -> served.shared.republisher.pass(stream.id, messages));
    }

    private static boolean startsWith(Bytes bytes, int from, byte[] prefix) {
        int at = bytes.offset() + from;
        return bytes.length() - from >= prefix.length
                && Arrays.equals(bytes.array(), at, at + prefix.length, prefix, 0, prefix.length);
    }
}
