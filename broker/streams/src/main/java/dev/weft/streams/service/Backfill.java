package dev.weft.streams.service;

import dev.weft.client.Message;
import dev.weft.client.WeftException;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.internal.stream.Replies;
import dev.weft.client.stream.Read;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.cluster.ClusterSettings;
import dev.weft.streams.storage.Command;
import dev.weft.streams.storage.StoredStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.BaseSubscriber;

/**
 * Copies the messages that this replica lacks from the others, as an ordinary read over the mesh. Each block is checked on both
 * sides, and a replica that has damage there is left for the next.
 */
final class Backfill {
    private static final System.Logger LOG = System.getLogger(Backfill.class.getName());
    private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final int REPLIES_AHEAD = 8;

    private final Context context;
    private final ClusterSettings cluster;
    private final Runnable onWhole;
    private final Map<Long, StreamCopy> fills = new HashMap<>();
    private final Set<Reader> readers = new HashSet<>();

    /** One stream's copy, from one donor after the other. */
    private final class StreamCopy {
        final StoredStream stream;
        long wanted;
        int donor = cluster.self();
        String failure = "";

        @Nullable
        Attempt attempt;

        StreamCopy(StoredStream stream) {
            this.stream = stream;
        }

        void askNext() {
            if (!equals(fills.get(stream.id))) {
                return;
            }
            do {
                donor = (donor + 1) % cluster.members().size();
            } while (donor == cluster.self());
            attempt = new Attempt(this);
            Fields request = new Fields()
                    .put("id", stream.id)
                    .putRead(Read.fromSequence(stream.next()).untilEnd());
            context.weft().requestStream(subjectOf(donor), request.payload()).subscribe(attempt);
        }

        void stop() {
            if (attempt != null) {
                attempt.dispose();
                attempt = null;
            }
        }

        void onAttemptOver(String why) {
            stop();
            failure = why.isEmpty() ? failure : why;
            if (stream.next() >= wanted) {
                fills.remove(stream.id);
                LOG.log(
                        Level.INFO,
                        "This replica of the stream " + stream.spec().name() + " has caught up.");
                onWhole.run();
            } else {
                context.loop().after(why.isEmpty() ? PAUSE_NS / 20 : PAUSE_NS, this::askNext);
            }
        }
    }

    private final class Attempt extends BaseSubscriber<Message> {
        private final StreamCopy fill;
        private final BlockLoader loader = new BlockLoader();
        private final long from;

        Attempt(StreamCopy fill) {
            this.fill = fill;
            from = fill.stream.next();
        }

        @Override
        protected void hookOnSubscribe(org.reactivestreams.Subscription subscription) {
            request(REPLIES_AHEAD);
        }

        @Override
        protected void hookOnNext(Message reply) {
            onLoop(() -> store(Replies.checked(reply)));
        }

        @Override
        protected void hookOnComplete() {
            onLoop(() ->
                    fill.onAttemptOver(fill.stream.next() > from ? "" : "The replica that was asked lacks them too."));
        }

        @Override
        protected void hookOnError(Throwable error) {
            onLoop(() -> fill.onAttemptOver("The replica that was asked did not answer."));
        }

        private void onLoop(Loop.Task step) {
            context.loop().run(() -> {
                try {
                    if (equals(fill.attempt)) {
                        step.run();
                    }
                } catch (IOException e) {
                    fill.onAttemptOver(String.valueOf(Loop.diskFailure(e).getMessage()));
                } catch (RuntimeException e) {
                    fill.onAttemptOver(String.valueOf(e.getMessage()));
                }
            });
        }

        private void store(Message reply) throws IOException {
            StoredStream stream = fill.stream;
            String next = reply.headers().get(Replies.NEXT);
            String gap = reply.headers().get(Replies.GAP);
            if (Replies.DAMAGED.equals(gap)) {
                throw new WeftException(
                        WeftException.Reason.STORAGE,
                        "On " + cluster.members().get(fill.donor) + ": " + Text.printable(reply.text()));
            } else if (Replies.REMOVED.equals(gap)) {
                stream.purge(Long.parseLong(next));
            } else if (gap != null) {
                stream.skipTo(Long.parseLong(next));
            } else if (next != null) {
                if (!context.store().hasRoomForCopy(reply.payload().length)) {
                    context.requireRoom(reply.payload().length);
                }
                Command command = loader.add(stream.id, stream.next(), reply.payload());
                if (command != null) {
                    context.store().apply(command);
                }
            }
            request(1);
        }
    }

    Backfill(Context context, ClusterSettings cluster, Runnable onWhole) {
        this.context = context;
        this.cluster = cluster;
        this.onWhole = onWhole;
    }

    /** Where a member is asked for its messages. */
    String subjectOf(int member) {
        return StreamSubjects.PREFIX + "fill." + Integer.toHexString(cluster.id()) + "." + member;
    }

    /** Answers another replica. */
    void onRequest(Message message, Loop.Answer answer) throws IOException {
        Fields request = Fields.of(message.payload());
        StoredStream stream = context.store().find(request.number("id"));
        if (stream == null) {
            throw Loop.notNow("The replica that was asked lacks the stream.");
        }
        Reader.start(context, stream, request, answer, readers);
    }

    /** Notes that the stream has got as far as this number. */
    void want(StoredStream stream, long next) {
        StreamCopy fill = fills.get(stream.id);
        if (fill != null) {
            fill.wanted = Math.max(fill.wanted, next);
        } else if (next > stream.next()) {
            LOG.log(
                    Level.INFO,
                    "This replica of the stream %s lacks the messages from %d on, and copies them."
                            .formatted(stream.spec().name(), stream.next()));
            fill = new StreamCopy(stream);
            fill.wanted = next;
            fills.put(stream.id, fill);
            fill.askNext();
        }
    }

    boolean isBehind(StoredStream stream) {
        return fills.containsKey(stream.id);
    }

    boolean isWhole() {
        return fills.isEmpty();
    }

    long missingMessages() {
        return fills.values().stream()
                .mapToLong(fill -> Math.max(0, fill.wanted - fill.stream.next()))
                .sum();
    }

    /** Empty unless a copy has met a failure. */
    String trouble() {
        return fills.values().stream()
                .filter(fill -> !fill.failure.isEmpty())
                .findFirst()
                .map(fill -> troubleOf(fill.stream))
                .orElse("");
    }

    String troubleOf(StoredStream stream) {
        StreamCopy fill = fills.get(stream.id);
        return fill == null
                ? ""
                : "The broker %s has yet to copy messages %d to %d of the stream %s. %s If no other replica has them any more, remove the stream and restore a backup."
                        .formatted(
                                Text.quoted(context.broker()),
                                stream.next(),
                                fill.wanted - 1,
                                stream.spec().name(),
                                fill.failure);
    }

    void forget(long stream) {
        StreamCopy fill = fills.remove(stream);
        if (fill != null) {
            fill.stop();
        }
    }

    void forgetAll() {
        List.copyOf(fills.keySet()).forEach(this::forget);
    }
}
