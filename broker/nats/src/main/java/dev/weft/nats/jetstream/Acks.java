package dev.weft.nats.jetstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.nats.wire.HeaderBlock;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.protocol.stream.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/** Gathers what one client says of the messages that it was delivered, into one request for each consumer. */
final class Acks {
    private static final int MAX_OPEN = 1024;
    private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(10);
    private static final int MAX_PER_REQUEST = 2048;
    private static final int MAX_REASON_LENGTH = 1024;
    private static final int NAMES_AT = "$JS.ACK.".length();
    private static final byte[] ACK = HeaderBlock.ascii("+ACK");
    private static final Slice EMPTY = Slice.of(new byte[0]);

    private final JetStream owner;
    private final Map<String, Batch> filling = new LinkedHashMap<>();
    private @Nullable Batch last;
    private int open;

    private static final class Batch {
        final String stream;
        final String consumer;

        /** What the subjects of its acknowledgements begin with. */
        final byte[] prefix;

        final LongArrayList sequences = new LongArrayList();
        final LongArrayList attempts = new LongArrayList();
        final LongArrayList verdicts = new LongArrayList();
        final LongArrayList delaysNs = new LongArrayList();
        final List<byte[]> inboxes = new ArrayList<>(0);
        String reason = "";

        Batch(String stream, String consumer) {
            this.stream = stream;
            this.consumer = consumer;
            prefix = prefixOf(stream, consumer);
        }

        void add(long sequence, long attempt, Verdict verdict, long delayNs) {
            sequences.addLong(sequence);
            attempts.addLong(attempt);
            verdicts.addLong(verdict.code);
            delaysNs.addLong(delayNs);
        }
    }

    Acks(JetStream owner) {
        this.owner = owner;
    }

    static byte[] prefixOf(String stream, String consumer) {
        return HeaderBlock.ascii("$JS.ACK." + stream + "." + consumer + ".");
    }

    boolean hasRoom() {
        return open + filling.size() < MAX_OPEN;
    }

    boolean isBusy() {
        return open > 0 || !filling.isEmpty();
    }

    /** The subject goes on with the attempt and the sequence number. */
    void onAck(byte[] subject, @Nullable Bytes reply, Bytes payload) {
        Batch batch =
                last != null && JetStream.startsWith(Bytes.of(subject), last.prefix) ? last : find(subject, reply);
        if (batch == null) {
            return;
        }
        int attemptEnd = Subjects.tokenEnd(subject, batch.prefix.length, subject.length);
        long attempt = numberAt(subject, batch.prefix.length);
        long sequence = numberAt(subject, attemptEnd + 1);
        boolean isPlain = payload.length() == 0 || JetStream.startsWith(payload, ACK);
        String text = isPlain ? "+ACK" : payload.text();
        String rest = isPlain ? "" : text.replaceFirst("^[-+][A-Z]+\\s*", "");
        if (text.startsWith("+TERM")) {
            batch = withReason(batch, rest.substring(0, Math.min(rest.length(), MAX_REASON_LENGTH)));
            batch.add(sequence, attempt, Verdict.TERMINATE, 0);
        } else if (text.startsWith("-NAK")) {
            batch.add(sequence, attempt, Verdict.RETRY, delayNsOf(rest));
        } else if (text.startsWith("+WPI")) {
            batch.add(sequence, attempt, Verdict.WORKING, 0);
        } else if (text.startsWith("+ACK") || text.startsWith("+OK") || text.startsWith("+NXT")) {
            batch.add(sequence, attempt, Verdict.ACK, 0);
        }
        if (reply != null && text.startsWith("+NXT")) {
            seal();
            Pull.start(owner, batch.stream, batch.consumer, subject, reply.copy(), rest);
        } else if (reply != null) {
            batch.inboxes.add(reply.copy());
        }
        if (batch.sequences.size() + batch.inboxes.size() >= MAX_PER_REQUEST) {
            seal();
        }
    }

    /** For a message that its subscriber will not get. */
    void giveBack(String stream, String consumer, long sequence, long attempt) {
        Batch batch = batchOf(stream, consumer);
        batch.add(sequence, attempt, Verdict.RETURN, 0);
        if (batch.sequences.size() >= MAX_PER_REQUEST) {
            seal();
        }
        owner.host.wake();
    }

    /** If one fails, its messages come again, and those who wait for a confirmation get none. */
    void seal() {
        for (Batch batch : filling.values()) {
            open++;
            owner.calls.use(
                    batch.stream,
                    new UseRequest.Acknowledge(
                            0,
                            batch.consumer,
                            batch.sequences.toLongArray(),
                            batch.attempts.toLongArray(),
                            batch.verdicts.toLongArray(),
                            batch.delaysNs.toLongArray(),
                            batch.reason,
                            !batch.inboxes.isEmpty()),
                    PATIENCE_NS,
                    done -> end(batch, inbox -> owner.host.answer(inbox, EMPTY)),
                    why -> end(
                            batch,
                            inbox -> owner.host.tellUnheard(
                                    Arrays.copyOf(batch.prefix, batch.prefix.length - 1), inbox)));
        }
        filling.clear();
        last = null;
    }

    private void end(Batch batch, Consumer<byte[]> answer) {
        open--;
        batch.inboxes.forEach(answer);
    }

    /** Null if the client has been told why there is none. */
    private @Nullable Batch find(byte[] subject, @Nullable Bytes reply) {
        String[] names = new String(subject, NAMES_AT, subject.length - NAMES_AT, UTF_8).split("\\.", 3);
        if (names.length < 3 || !StreamSubjects.isName(names[0]) || !StreamSubjects.isName(names[1])) {
            Optional.ofNullable(reply).ifPresent(inbox -> owner.host.tellUnheard(subject, inbox.copy()));
            return null;
        } else if (!owner.mayRead(names[0])) {
            owner.host.deny(subject);
            return null;
        }
        return batchOf(names[0], names[1]);
    }

    private Batch batchOf(String stream, String consumer) {
        last = filling.computeIfAbsent(stream + "." + consumer, key -> new Batch(stream, consumer));
        return last;
    }

    /** A request has one reason for all that it terminates. */
    private Batch withReason(Batch batch, String reason) {
        if (!batch.reason.equals(reason) && batch.verdicts.containsLong(Verdict.TERMINATE.code)) {
            seal();
        }
        Batch fitting = batchOf(batch.stream, batch.consumer);
        fitting.reason = reason;
        return fitting;
    }

    /** Zero if there is none. */
    private static long numberAt(byte[] subject, int from) {
        long number = 0;
        for (int at = from; at < subject.length && subject[at] != Subjects.SEPARATOR; at++) {
            if (subject[at] < '0' || subject[at] > '9' || number > StoreHeaders.MAX_NUMBER / 10) {
                return 0;
            }
            number = 10 * number + subject[at] - '0';
        }
        return number;
    }

    /** One that cannot be read is none. */
    private static long delayNsOf(String text) {
        try {
            return text.startsWith("{")
                    ? Fields.of(text).number("delay")
                    : TimeUnit.MILLISECONDS.toNanos(GoDuration.msOf(text));
        } catch (ApiError e) {
            return 0;
        }
    }
}
