package dev.weft.client.internal.stream;

import dev.weft.client.Payload;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.reactivestreams.Publisher;

/** Observes durable publishes. */
public interface Tracer {
    /** The operation is given a function that adds the trace's headers to a payload. */
    Publisher<Long> send(String subject, Function<UnaryOperator<Payload>, Publisher<Long>> operation);
}
