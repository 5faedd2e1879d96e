package dev.weft.client.internal.stream;

import dev.weft.client.Message;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SynchronousSink;

/** One subscriber's read. It knows how far it has got, and after a break asks for the rest. */
final class Reading {
    private static final int REPLIES_AHEAD = 16;

    private final Read options;
    private final Decoder decoder = new Decoder();

    /** The store's first reply: the stream's id, and the sequence numbers that the read is from and until. */
    private @Nullable Fields terms;

    private long next;

    /** An end, which waits its turn behind the messages that came before it. */
    private record Failure(Throwable error) {}

    private Reading(Read options) {
        this.options = options;
    }

    static Flux<StoredMessage> of(Calls calls, String stream, Read options) {
        return Flux.defer(() -> {
            var reading = new Reading(options);
            Calls.Target target = Calls.Target.stream(stream);
            Flux<List<Object>> attempt = Flux.defer(() -> calls.stream(
                            StreamSubjects.USE + stream, reading.request().payload()))
                    .map(reading::itemsOf);
            return calls.retrying(target, options.ends(), attempt)
                    .onErrorResume(error -> Mono.just(List.of(new Failure(error))))
                    .concatMapIterable(items -> items, REPLIES_AHEAD)
                    .handle(reading::emit);
        });
    }

    static WeftException gap(Message reply) {
        return new WeftException(Reason.GAP, Text.printable(reply.text()));
    }

    private Fields request() {
        Fields request = Fields.op("read").putRead(options);
        return terms == null
                ? request
                : request.put("origin", Read.Origin.SEQUENCE)
                        .put("start", next)
                        .put("id", terms.text("id"))
                        .put("until", terms.text("until"));
    }

    private List<Object> itemsOf(Message reply) {
        String reached = reply.headers().get(Replies.NEXT);
        var items = new ArrayList<Object>();
        if (reached == null) {
            terms = Fields.of(reply.payload());
            next = terms.number("from");
            return items;
        }
        if (reply.headers().containsKey(Replies.GAP)) {
            items.add(gap(reply));
        } else {
            long first = next;
            decoder.decode(reply.payload(), (message, batch) -> {
                if (message.sequence() >= first) {
                    items.add(message);
                }
            });
        }
        next = Long.parseLong(reached);
        return items;
    }

    private void emit(Object item, SynchronousSink<StoredMessage> sink) {
        Consumer<WeftException> gapHandler = options.gapHandler();
        if (item instanceof StoredMessage message) {
            sink.next(message);
        } else if (item instanceof WeftException gap && gapHandler != null) {
            gapHandler.accept(gap);
        } else {
            sink.error(item instanceof Failure failure ? failure.error : (WeftException) item);
        }
    }
}
