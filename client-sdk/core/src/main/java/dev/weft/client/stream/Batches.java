package dev.weft.client.stream;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.fabric.Internal;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/**
 * Durable publishing for those who keep the messages, and the numbers of their batches, outside the process. A stream knows the latest batch of
 * each of its producers for any length of time, so whoever sends that again, from any client, stores nothing twice.
 */
@Internal
public interface Batches {
    /** Checks a message as a durable publish would, and gives it to the keeper with the headers of its trace. */
    Mono<Void> prepare(String subject, Payload payload, Function<KeptMessage, Mono<Void>> keeper);

    /** The same number for all subjects of one stream, and zero for a subject whose stream this client does not know. */
    long streamOf(String subject);

    /**
     * Stores messages of one stream in order, and gives for each why it was refused, if it was. It is empty if the stream has had a later batch of
     * the producer. If it fails, they may have been stored. None passes one that is refused, and those that were not tried have the reason {@code HELD}.
     *
     * @param producer not zero
     * @param number higher than that of the producer's earlier batches, all of which are settled
     */
    Mono<List<Optional<WeftException>>> store(long producer, long number, List<KeptMessage> messages);
}
