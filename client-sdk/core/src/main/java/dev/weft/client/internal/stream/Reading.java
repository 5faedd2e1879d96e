package dev.weft.client.internal.stream;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Start;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One subscriber's read. It knows how far it has got, and after a break asks for the rest. */
final class Reading {
    static final int REPLIES_AHEAD = 64;

    private final Calls calls;
    private final String stream;
    private UseRequest.Read request;

    /** The cause of a gap where messages are damaged, and not just dropped. */
    static final class Damage extends Exception {
        private static final long serialVersionUID = 1L;

        private Damage() {
            super("Stored messages fail their checksum.", null, false, false);
        }
    }

    Reading(Calls calls, String stream, UseRequest.Read request) {
        this.calls = calls;
        this.stream = stream;
        this.request = request;
    }

    static Start startOf(Read options) {
        return new Start(Start.Origin.valueOf(options.origin().name()), options.start());
    }

    /** With a stream's id of zero, it is whichever has the name. An error waits its turn behind the messages that came before it. */
    static Flux<StoredMessage> of(Calls calls, String stream, long streamId, Read options) {
        long until = !options.ends()
                ? UseRequest.Read.ENDLESS
                : options.origin() == Read.Origin.LAST_PER_SUBJECT
                        ? UseRequest.Read.UNTIL_CAUGHT_UP
                        : UseRequest.Read.UNTIL_PRESENT_END;
        return Flux.defer(() -> {
            var decoder = new Decoder();
            return new Reading(
                            calls,
                            stream,
                            new UseRequest.Read(streamId, startOf(options), options.filter(), until, 0, false))
                    .replies()
                    .cast(Object.class)
                    .onErrorResume(Mono::just)
                    .concatMapIterable(item -> messagesOf(item, decoder, options), REPLIES_AHEAD);
        });
    }

    static WeftException errorOf(Reply.Gap gap) {
        return new WeftException(Reason.GAP, Text.printable(gap.detail()), gap.isDamage() ? new Damage() : null);
    }

    /** Tells the handler, or throws if there is none. */
    static void onGap(Reply.Gap gap, @Nullable Consumer<WeftException> handler) {
        if (handler == null) {
            throw errorOf(gap);
        }
        handler.accept(errorOf(gap));
    }

    Flux<Reply> replies() {
        return calls.retrying(
                Calls.Target.stream(stream),
                request.until() != UseRequest.Read.ENDLESS,
                Flux.defer(() -> calls.stream(StreamSubjects.USE + stream, Calls.payloadOf(UseRequest.class, request)))
                        .doOnNext(this::note));
    }

    private void note(Reply reply) {
        if (reply instanceof Reply.Opened opened) {
            request = new UseRequest.Read(
                    opened.streamId(),
                    opened.start(),
                    request.filter(),
                    opened.until(),
                    opened.from(),
                    request.exports());
        } else if (reply instanceof Reply.Blocks blocks) {
            goOnAt(blocks.next());
        } else if (reply instanceof Reply.Gap gap) {
            goOnAt(gap.next());
        }
    }

    private void goOnAt(long next) {
        request = new UseRequest.Read(
                request.streamId(), request.start(), request.filter(), request.until(), next, request.exports());
    }

    private static List<StoredMessage> messagesOf(Object item, Decoder decoder, Read options) {
        if (item instanceof Throwable error) {
            throw Exceptions.propagate(error);
        } else if (item instanceof Reply.Gap gap) {
            onGap(gap, options.gapHandler());
        }
        return item instanceof Reply.Blocks blocks ? decoder.decode(blocks.blocks()) : List.of();
    }
}
