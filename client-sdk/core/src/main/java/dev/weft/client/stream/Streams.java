package dev.weft.client.stream;

import dev.weft.client.Payload;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The durable streams of the whole mesh. Safe from any thread.
 *
 * <p>While a stream is away, as when its broker restarts or its leader changes, a call is tried again until the client's
 * {@linkplain dev.weft.client.WeftOptions#withPublishTimeout publish timeout}. A read without an end, and a consumer, wait for
 * as long as it takes.
 */
public interface Streams {
    /** The header that makes publishing a message again harmless: up to 128 bytes, not blank, and unique within its stream. */
    String ID = "weft-id";

    /** Makes a stream, or finds that it exists with the same settings. */
    Mono<StreamInfo> add(StreamSpec spec);

    /** By name. One that cannot be reached has a {@linkplain StreamInfo#trouble trouble}, and no figures. */
    Flux<StreamInfo> list();

    /** Its settings, size and consumers. Fails with {@code NO_STREAM} if there is none of this name. */
    Mono<StreamInfo> info(String stream);

    /** Drops the messages. The stream, its numbering and its consumers stay. */
    Mono<Void> purge(String stream);

    /** Drops the stream, with its messages and consumers. */
    Mono<Void> remove(String stream);

    /**
     * Frees the name and subjects of a stream whose broker is gone for good. Fails with {@code CONFLICT} while a broker serves it. If the
     * broker does return, so does the stream, and it gives way as in {@link #resolve} to any that has taken its place.
     */
    default Mono<Void> forget(String stream) {
        return Mono.error(new UnsupportedOperationException("forget"));
    }

    /**
     * Parts twins: streams that were added apart with one name or the same subjects, and whose every use fails with {@code CONFLICT}.
     * One stream keeps this name, and the others get {@code NAME-2} and so on. Each of them gives up the patterns that are still contested,
     * and keeps its messages and consumers. Gives those that have changed.
     *
     * @param keeper the broker whose stream keeps the name. If null, it is the replicated stream, or else the oldest
     */
    default Flux<StreamInfo> resolve(String stream, @Nullable String keeper) {
        return Flux.error(new UnsupportedOperationException("resolve"));
    }

    /** Like {@link #publish(String, Payload)}. */
    default Mono<Long> publish(String subject, byte[] payload) {
        return publish(subject, Payload.of(payload));
    }

    /**
     * Gives the message's sequence number once the stream that captures its subject has it on disk. Subscribers get it too.
     * It is stored once however often the SDK has to send it. After a timeout it may have been stored: publish it again with
     * the same {@link #ID}, and it is stored only if it was not.
     */
    Mono<Long> publish(String subject, Payload payload);

    /** Gives each payload's sequence number, in order. Many share a sync, so this is the fastest way. It ends at the first failure. */
    Flux<Long> publishAll(String subject, Publisher<Payload> payloads);

    /** From the oldest message on, and then each new one. */
    default Flux<StoredMessage> read(String stream) {
        return read(stream, Read.fromStart());
    }

    /** In order, and each once, as fast as the subscriber asks. A slow reader slows nobody. */
    Flux<StoredMessage> read(String stream, Read options);

    /**
     * Joins a named consumer, and makes it if it is new. Each message goes to one member that asks for it, again and again until
     * it is {@linkplain Delivery#ack acknowledged}.
     */
    Flux<Delivery> consume(String stream, Consume options);

    /** Forgets a consumer's position. Its members fail with {@code CONFLICT}, also if they subscribe to the same Flux again. */
    Mono<Void> removeConsumer(String stream, String consumer);

    /** Writes the settings, the messages up to now and the consumers' positions to a new file, and gives the number of messages. */
    Mono<Long> backup(String stream, Path file);

    /** Checks a backup, and makes its stream again, with the same sequence numbers and times. No stream may have its name. */
    default Mono<StreamInfo> restore(Path file) {
        return restore(file, UnaryOperator.identity());
    }

    /** Like {@link #restore(Path)}, with other settings, such as {@code spec -> spec.withReplicas(3)}. */
    Mono<StreamInfo> restore(Path file, UnaryOperator<StreamSpec> change);
}
