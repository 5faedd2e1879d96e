package dev.weft.streams.service;

import dev.weft.client.Message;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.stream.Batch;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.internal.stream.Progress;
import dev.weft.client.internal.stream.Verdict;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.Read;
import dev.weft.fabric.Text;
import dev.weft.streams.storage.StoredStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** One stream's named consumers. */
final class Consumers {
    private static final int MAX = 256;

    private final Context context;
    private final StoredStream stream;
    private final Journal journal;
    private final Map<String, ConsumerDispatcher> dispatchers = new TreeMap<>();

    Consumers(Context context, StoredStream stream, Journal journal) {
        this.context = context;
        this.stream = stream;
        this.journal = journal;
        stream.consumers.states().forEach((name, state) -> add(name, AckTracker.decode(state, System.nanoTime())));
    }

    /** A member that has joined names the consumer's id, so that it never makes a removed one anew. */
    void onTake(Fields request, Loop.Answer answer) throws IOException {
        boolean isFromMember = request.is("joins") || request.number("count") > 0;
        if (stream.isRestoring() && isFromMember) {
            throw StreamServer.restoring(stream);
        }
        String name = Consume.named(request.text("consumer")).name();
        boolean hasJoined = request.has(Verdict.CONSUMER_ID) && request.number("wasOf", stream.id) == stream.id;
        ConsumerDispatcher dispatcher =
                hasJoined ? require(name, request.number(Verdict.CONSUMER_ID)) : findOrMake(name, request);
        if (!dispatcher.acks.filter.equals(request.read().filter())) {
            throw new WeftException(
                    Reason.CONFLICT,
                    "The consumer " + name + " has the filter " + Text.quoted(dispatcher.acks.filter)
                            + ". Use that, choose another name, or remove the consumer.");
        }
        dispatcher.onTake(request, answer);
    }

    void onVerdicts(String name, Message verdicts, Loop.Answer answer) {
        ByteBuffer in = Batch.littleEndian(verdicts.payload());
        if (in.remaining() % Verdict.LENGTH != Long.BYTES || in.getLong() != stream.id) {
            throw new WeftException(Reason.NO_STREAM, "The message's stream has been removed. Consume the new one.");
        }
        String id = verdicts.headers().get(Verdict.CONSUMER_ID);
        (id == null ? require(name) : require(name, Long.parseLong(id))).onVerdicts(in, answer);
    }

    /** Its id and progress. One whose position is lost has neither. */
    Fields describe(String name) {
        if (isLost(name)) {
            return new Fields();
        }
        AckTracker acks = require(name).acks;
        return Progress.write(new Fields().put(Verdict.CONSUMER_ID, acks.id()), acks.progress());
    }

    /** Returns whether there is a state to delete. A request that is sent again spares a newer consumer of the same name. */
    boolean remove(Fields request) {
        String name = request.text("consumer");
        ConsumerDispatcher dispatcher = dispatchers.get(name);
        if (dispatcher == null) {
            return isLost(name) || stream.consumers.states().containsKey(name);
        }
        if (request.number(Verdict.CONSUMER_ID, dispatcher.acks.id()) != dispatcher.acks.id()) {
            return false;
        }
        dispatcher.close();
        dispatchers.remove(name);
        return true;
    }

    void forEach(Consumer<ConsumerDispatcher> action) {
        dispatchers.values().forEach(action);
    }

    List<ConsumerInfo> info() {
        return dispatchers.entrySet().stream()
                .map(each -> each.getValue().acks.info(each.getKey(), stream.next()))
                .toList();
    }

    private ConsumerDispatcher findOrMake(String name, Fields request) throws IOException {
        ConsumerDispatcher dispatcher = dispatchers.get(name);
        if (dispatcher != null) {
            return dispatcher;
        }
        requirePosition(name);
        if (dispatchers.size() >= MAX) {
            throw new WeftException(Reason.LIMIT, "A stream may have " + MAX + " consumers. Remove one.");
        }
        Read read = request.read();
        var acks = new AckTracker(read.filter(), Reader.startOf(stream, read));
        if (stream.isRestoring() && request.has("next")) {
            acks.resume(Progress.read(request), System.nanoTime());
        }
        dispatcher = add(name, acks);
        dispatcher.begin();
        return dispatcher;
    }

    private boolean isLost(String name) {
        return !dispatchers.containsKey(name) && stream.consumers.isLost(name);
    }

    private void requirePosition(String name) {
        if (isLost(name)) {
            throw new WeftException(
                    Reason.STORAGE,
                    "The position of the consumer %s is damaged on the disk of the broker %s. Remove the consumer, and start it where it should go on."
                            .formatted(name, Text.quoted(context.broker())));
        }
    }

    private ConsumerDispatcher require(String name, long id) {
        requirePosition(name);
        ConsumerDispatcher dispatcher = dispatchers.get(name);
        if (dispatcher == null || dispatcher.acks.id() != id) {
            throw new WeftException(
                    Reason.CONFLICT,
                    "The consumer %s of the stream %s was removed. A member that is started now makes it anew, and may get the same messages again."
                            .formatted(name, stream.spec().name()));
        }
        return dispatcher;
    }

    private ConsumerDispatcher require(String name) {
        ConsumerDispatcher dispatcher = dispatchers.get(name);
        if (dispatcher == null) {
            throw new WeftException(
                    Reason.NO_STREAM,
                    "The stream " + stream.spec().name() + " has no consumer " + Text.quoted(name)
                            + ". Check the name.");
        }
        return dispatcher;
    }

    private ConsumerDispatcher add(String name, AckTracker acks) {
        var dispatcher = new ConsumerDispatcher(context, stream, journal, name, acks);
        dispatchers.put(name, dispatcher);
        return dispatcher;
    }
}
