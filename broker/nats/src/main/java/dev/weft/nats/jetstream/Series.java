package dev.weft.nats.jetstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.nats.wire.HeaderBlock;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The numbered batches in which one client's messages go to one stream. The store takes them only in order, and knows a repeat by its number. */
final class Series {
    /** The most that a batch adds to its only message. */
    static final int OVERHEAD = PutBatch.HEADER_LENGTH + 2 * Integer.BYTES + Subjects.MAX_LENGTH;

    /** While so many are on their way, the next waits until it is full. */
    private static final int MAX_OPEN_BEFORE_FILLING = 8;

    private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(30);
    private static final byte[] FLAG = StoreHeaders.encode(PutBatch.JETSTREAM, "");
    private static final byte[] SAME_SUBJECT = {};
    private static final byte[] END = HeaderBlock.ascii("}");
    private static final byte[] END_OF_REPEAT = HeaderBlock.ascii(",\"duplicate\":true}");

    private final Publishes publishes;
    private final JetStream owner;
    private final boolean mayScatter;
    private final long producer = ThreadLocalRandom.current().nextLong() | 1;
    private final ArrayDeque<Batch> open = new ArrayDeque<>();
    private @Nullable Batch filling;
    private int lastLength;
    private long lastNumber;
    private long failingSinceNs;
    private boolean isFailing;
    private boolean isPaused;

    private final class Batch implements StoreCalls.Listener {
        final long number = ++lastNumber;
        final byte[] subject;
        final ByteWriter out =
                new ByteWriter(Math.max(64, lastLength)).put(FLAG).putLong(0).putLong(0);
        final List<byte @Nullable []> inboxes = new ArrayList<>();
        long cost;
        StoreCalls.@Nullable Call call;
        boolean isDone;

        Batch(byte[] subject) {
            this.subject = subject;
        }

        @Override
        public void onReply(Reply reply) {
            isFailing = false;
            acknowledge((Reply.Stored) reply, inboxes);
            end(this);
        }

        @Override
        public void onFailure(Refusal why) {
            long nowNs = System.nanoTime();
            failingSinceNs = isFailing ? failingSinceNs : nowNs;
            isFailing = StoreCalls.mayPass(why);
            boolean isInTheWay = publishes.isCrowded() && !inboxes.contains(null);
            if (isFailing && nowNs - failingSinceNs < (isInTheWay ? StoreCalls.PATIENCE_NS : PATIENCE_NS)) {
                pause();
            } else {
                giveUp(this, why);
                end(this);
            }
        }
    }

    /** One that may scatter has the messages of any subjects of its stream. */
    Series(Publishes publishes, boolean mayScatter) {
        this.publishes = publishes;
        this.mayScatter = mayScatter;
        owner = publishes.owner;
    }

    boolean isIdle() {
        return filling == null && open.isEmpty();
    }

    /** Returns whether that has begun a batch. All that are open are asked for on one subject, so that none passes another on the way. */
    boolean add(byte[] subject, byte @Nullable [] inbox, Bytes headers, Bytes payload) {
        int length = 2 * Integer.BYTES + subject.length + headers.length() + payload.length();
        if (filling != null && filling.out.length() + length > BlockWriter.FULL_LENGTH) {
            trySeal(true);
        }
        boolean begins = filling == null;
        Batch batch = filling == null ? new Batch(open.isEmpty() ? subject : open.element().subject) : filling;
        filling = batch;
        PutBatch.beginItem(
                batch.out,
                Arrays.equals(subject, batch.subject) ? SAME_SUBJECT : subject,
                headers.length(),
                payload.length());
        batch.out.put(headers).put(payload);
        batch.inboxes.add(inbox);
        long cost = length + (inbox == null ? 0L : inbox.length);
        batch.cost += cost;
        publishes.account(cost, begins ? 1 : 0);
        return begins;
    }

    /** Returns whether no batch is being filled any more. */
    boolean trySeal(boolean isUrgent) {
        Batch batch = filling;
        if (batch != null && (isUrgent || open.size() < MAX_OPEN_BEFORE_FILLING)) {
            filling = null;
            lastLength = Math.min(BlockWriter.FULL_LENGTH, batch.out.length() + batch.out.length() / 8);
            open.add(batch);
            if (!isPaused) {
                send(batch);
            }
        }
        return filling == null;
    }

    private void send(Batch batch) {
        String subject = new String(batch.subject, UTF_8);
        PutBatch.writeHeader(
                batch.out.array(), FLAG.length, producer, batch.number, (int) (batch.number - open.element().number));
        batch.call = owner.calls.start(
                Kind.REQUEST,
                StreamSubjects.PUT + subject,
                new Slice(batch.out.array(), 0, batch.out.length(), FLAG.length),
                new MeshRequest.Find(MeshRequest.By.CAPTURED_SUBJECT, subject, 0),
                batch);
    }

    /** All that are open are sent again. */
    private void pause() {
        isPaused = true;
        open.forEach(batch -> Optional.ofNullable(batch.call).ifPresent(StoreCalls.Call::cancel));
        owner.calls.later(() -> {
            isPaused = false;
            open.stream().filter(batch -> !batch.isDone).forEach(this::send);
        });
    }

    private void end(Batch batch) {
        batch.isDone = true;
        while (!open.isEmpty() && open.element().isDone) {
            publishes.account(-open.remove().cost, -1);
        }
        owner.host.wake();
    }

    /** If the stream has been edited or removed, each subject may have another or none. */
    private void giveUp(Batch batch, Refusal why) {
        List<PutBatch.Item> items = PutBatch.decode(
                        batch.subject, new Bytes(batch.out.array(), FLAG.length, batch.out.length() - FLAG.length))
                .items();
        for (int i = 0; i < items.size(); i++) {
            PutBatch.Item item = items.get(i);
            byte[] inbox = batch.inboxes.get(i);
            if (why.code() != Refusal.Code.NO_STREAM) {
                publishes.refuse(inbox, "", Errors.of(why));
            } else if (mayScatter) {
                publishes.add(
                        new String(item.subject(), UTF_8),
                        item.subject(),
                        inbox,
                        item.message().headers(),
                        item.message().payload());
            } else if (inbox != null) {
                owner.host.tellUnheard(item.subject(), inbox);
            }
        }
    }

    /** The name of a stream needs no escapes in JSON. */
    private void acknowledge(Reply.Stored stored, List<byte @Nullable []> inboxes) {
        byte[] start = HeaderBlock.ascii("{\"stream\":\"" + stored.stream() + "\",\"seq\":");
        ByteWriter out = owner.directory.scratch;
        long next = stored.first();
        for (int i = 0; i < inboxes.size(); i++) {
            long result = stored.results().length == 0 ? next : stored.results()[i];
            byte[] inbox = stored.isSilent() ? null : inboxes.get(i);
            if (result <= 0) {
                publishes.refuse(inbox, stored.stream(), Errors.ofResult(result, stored.isLimitedByCount()));
            } else if (inbox != null) {
                out.truncate(0);
                out.put(start).putDecimal(result).put(result == next ? END : END_OF_REPEAT);
                owner.host.answer(inbox, new Slice(out.array(), 0, out.length(), 0));
            }
            next += result == next ? 1 : 0;
        }
    }
}
