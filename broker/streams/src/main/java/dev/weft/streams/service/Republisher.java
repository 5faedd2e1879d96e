package dev.weft.streams.service;

import dev.weft.client.Payload;
import dev.weft.client.internal.stream.Decoder;
import dev.weft.protocol.stream.Slice;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Publishes durable messages to the subscribers of their subjects, once they are stored, and in that order. */
final class Republisher {
    private static final System.Logger LOG = System.getLogger(Republisher.class.getName());

    private final Context context;
    private final Map<String, CompletableFuture<?>> latest = new HashMap<>();

    Republisher(Context context) {
        this.context = context;
    }

    /** Acts when they, and all before them, are on their way. A slow subscriber delays that, and so the publisher. */
    @SuppressWarnings("FutureReturnValueIgnored") // it cannot fail
    void pass(String subject, List<Slice> messages, Runnable then) {
        boolean isUnwanted = messages.isEmpty() || !context.host().hasAudience(subject);
        if (isUnwanted && !latest.containsKey(subject)) {
            then.run();
            return;
        }
        Mono<Void> passing = isUnwanted
                ? Mono.empty()
                : context.weft()
                        .passOn(subject, Flux.fromIterable(messages).map(Republisher::payloadOf))
                        .doOnError(error -> LOG.log(
                                Level.WARNING,
                                "Stored messages did not reach their subscribers: " + error.getMessage()))
                        .onErrorComplete();
        CompletableFuture<?> before = latest.get(subject);
        CompletableFuture<?> passed =
                before == null ? passing.toFuture() : before.thenCompose(done -> passing.toFuture());
        latest.put(subject, passed);
        passed.thenRun(() -> {
            then.run();
            context.loop().run(() -> latest.remove(subject, passed));
        });
    }

    boolean isIdle() {
        return latest.isEmpty();
    }

    private static Payload payloadOf(Slice message) {
        Payload payload =
                Payload.of(ByteBuffer.wrap(message.array(), message.payloadOffset(), message.payloadLength()));
        return message.headersLength() == 0 ? payload : payload.withHeaders(Decoder.headersOf(message));
    }
}
