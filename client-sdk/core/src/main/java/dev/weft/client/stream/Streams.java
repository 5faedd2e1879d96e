package dev.weft.client.stream;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.fabric.Internal;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The durable streams of the whole mesh. Safe from any thread.
 *
 * <p>While a stream is unavailable, as when its broker restarts or its leader changes, a call is tried again until the client's
 * {@linkplain dev.weft.client.WeftOptions#withPublishTimeout publish timeout}. A read without an end, and a consumer, wait for
 * as long as it takes.
 */
public interface Streams {
    /** The header that makes publishing a message again harmless, within its stream's {@linkplain StreamSpec#idWindow window}: up to 128 bytes, not blank, and unique within its stream. */
    String ID = "weft-id";

    /** Makes a stream, or finds that it exists with the same settings. */
    Mono<StreamInfo> add(StreamSpec spec);

    /** Makes a stream, or gives it these settings. Fails with {@code CONFLICT}, and changes nothing, if it would drop messages at once under them. */
    default Mono<StreamInfo> declare(StreamSpec spec) {
        return Mono.error(new UnsupportedOperationException("declare"));
    }

    /** Changes a stream's settings, but for its name, while it is in use. It drops at once what the new ones do not allow. For another number of replicas the stream is copied, which goes on even if this is cancelled. */
    default Mono<StreamInfo> edit(String stream, UnaryOperator<StreamSpec> change) {
        return Mono.error(new UnsupportedOperationException("edit"));
    }

    /** By name. One that cannot be reached has a {@linkplain StreamInfo#trouble trouble}, and no figures. */
    Flux<StreamInfo> list();

    /** Its settings, size and consumers. Fails with {@code NO_STREAM} if there is none of this name. */
    Mono<StreamInfo> info(String stream);

    /** Drops the messages. The stream, its numbering and its consumers stay. */
    Mono<Void> purge(String stream);

    /** Deletes the messages whose subjects match, and gives their number. Unless that is all subjects, those who have yet to read them get no gap. */
    default Mono<Long> purge(String stream, String filter) {
        return Mono.error(new UnsupportedOperationException("purge"));
    }

    /** Deletes one message, and gives whether it was there. */
    default Mono<Boolean> delete(String stream, long sequence) {
        return Mono.error(new UnsupportedOperationException("delete"));
    }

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
     * Resolves a conflict between streams that were added by brokers out of touch, with one name or the same subjects, and whose every use fails with {@code CONFLICT}.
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

    /** Like {@link #publish(String, Payload)}, with a condition, a delay or a time to live. */
    default Mono<Long> publish(String subject, Payload payload, Publish options) {
        return Mono.error(new UnsupportedOperationException("publish"));
    }

    /** Gives each payload's sequence number, in order. Many share a sync, so this is the fastest way. It ends at the first failure. */
    Flux<Long> publishAll(String subject, Publisher<Payload> payloads);

    /** For an outbox. */
    @Internal
    default Batches batches() {
        throw new UnsupportedOperationException("batches");
    }

    /** The message of this number. It is empty if that is not kept. */
    default Mono<StoredMessage> get(String stream, long sequence) {
        return Mono.error(new UnsupportedOperationException("get"));
    }

    /** The newest message whose subject matches. It is empty if there is none. */
    default Mono<StoredMessage> last(String stream, String pattern) {
        return Mono.error(new UnsupportedOperationException("last"));
    }

    /** From the oldest message on, and then each new one. */
    default Flux<StoredMessage> read(String stream) {
        return read(stream, Read.fromStart());
    }

    /** In order, and each once, as fast as the subscriber asks. A slow reader slows nobody. */
    Flux<StoredMessage> read(String stream, Read options);

    /**
     * Joins a durable consumer, and makes it if it is new. Each message goes to one member that asks for it, again and again until
     * it is {@linkplain Delivery#ack acknowledged}.
     */
    Flux<Delivery> consume(String stream, Consume options);

    /** Like {@link #consume}, with the messages that are at hand in lists of 1 to this size, which is up to 8,192. It never waits to fill one. Under {@link Consume#byKey} a list has at most one message of a key. */
    default Flux<List<Delivery>> consumeBatches(String stream, Consume options, int maxSize) {
        return Flux.error(new UnsupportedOperationException("consumeBatches"));
    }

    /**
     * Makes a durable consumer without joining it, or gives it this filter. It needs the right to manage the stream. Of the options only the name, the read and {@link Consume#byKey}
     * count, since each member has the rest for itself. One that exists keeps its position, and its order by key. With another filter,
     * members that have the old one fail with {@code CONFLICT}, and a stream that keeps by interest drops what nobody wants any more.
     */
    default Mono<Void> declareConsumer(String stream, Consume options) {
        return Mono.error(new UnsupportedOperationException("declareConsumer"));
    }

    /** Forgets a consumer's position. Its members fail with {@code CONFLICT}, also if they subscribe to the same Flux again. */
    Mono<Void> removeConsumer(String stream, String consumer);

    /** Has a consumer give out no messages until it is resumed, through restarts too. Its members stay, and finish what they have. */
    default Mono<Void> pauseConsumer(String stream, String consumer) {
        return Mono.error(new UnsupportedOperationException("pauseConsumer"));
    }

    /** Has a paused consumer go on. */
    default Mono<Void> resumeConsumer(String stream, String consumer) {
        return Mono.error(new UnsupportedOperationException("resumeConsumer"));
    }

    /** Has a consumer go on from where this read would begin, back or ahead, and forget what it has out. It keeps its filter and its members. */
    default Mono<Void> resetConsumer(String stream, String consumer, Read from) {
        return Mono.error(new UnsupportedOperationException("resetConsumer"));
    }

    /** Gives a consumer again, and no other, the messages that it has made dead letters of, and deletes those from the stream that has them. Gives their number. */
    default Mono<Long> redrive(String stream, String consumer, String deadLetters) {
        return Mono.error(new UnsupportedOperationException("redrive"));
    }

    /** The bucket of this name, which is made by adding the {@linkplain BucketSpec#stream stream of its settings}. */
    default KeyValue keyValue(String bucket) {
        throw new UnsupportedOperationException("keyValue");
    }

    /** Writes the settings, the messages and the consumers to a new file, as they are when it ends, and gives the number of messages. If it was cut off, it goes on where it was when it is run again. Damaged messages fail it with {@code GAP}. */
    Mono<Long> backup(String stream, Path file);

    /** Likewise, but it tells the handler of damaged messages, and goes on without them. */
    default Mono<Long> backup(String stream, Path file, Consumer<WeftException> onDamage) {
        return Mono.error(new UnsupportedOperationException("backup"));
    }

    /** Checks a backup, and makes its stream again, with the same sequence numbers and times. No stream may have its name. */
    default Mono<StreamInfo> restore(Path file) {
        return restore(file, UnaryOperator.identity());
    }

    /** Like {@link #restore(Path)}, with other settings, such as {@code spec -> spec.withReplicas(3)}. */
    Mono<StreamInfo> restore(Path file, UnaryOperator<StreamSpec> change);
}
