package dev.weft.client.internal.metrics;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.ReplyException;
import dev.weft.client.WeftException;
import dev.weft.fabric.Text;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Observes operations, by the names of OpenTelemetry's messaging conventions. It is a tracer's handlers that write and
 * read the headers. A subject is never a key of low cardinality, so it reaches spans and no meter.
 */
public final class Observations {
    /** Where Micrometer and Spring keep the present observation in a Reactor context. */
    private static final String CONTEXT_KEY = "micrometer.observation";

    private final ObservationRegistry registry;
    private final BoundedTags patterns = new BoundedTags();
    private final BoundedTags groups = new BoundedTags();

    public Observations(ObservationRegistry registry) {
        this.registry = registry;
    }

    /** The operation is given a function that adds the trace's headers to a payload. */
    public <T> Flux<T> send(Kind kind, String subject, Function<UnaryOperator<Payload>, Publisher<T>> operation) {
        String name = kind == Kind.CLIENT ? "request" : "publish";
        return Flux.deferContextual(outer -> {
            Map<String, String> headers = new LinkedHashMap<>();
            var context =
                    new SenderContext<Map<String, String>>((carrier, key, value) -> headers.put(key, value), kind);
            context.setCarrier(headers);
            Observation observation = describe("messaging.client.operation.duration", context, name, "send", subject)
                    .contextualName(name + " " + Text.printable(subject));
            if (outer.hasKey(CONTEXT_KEY)) {
                observation.parentObservation(outer.get(CONTEXT_KEY));
            }
            return observe(observation.start(), Flux.defer(() -> operation.apply(payload -> with(payload, headers))));
        });
    }

    /** Calls the work at once. The result must be subscribed to, and is a Mono if the work's is, so that it is not cancelled at its value. */
    @SuppressWarnings("try") // the scope is only to be open
    public <T> Publisher<T> process(
            Kind kind, String pattern, String group, Message message, Function<Message, ? extends Publisher<T>> work) {
        var context =
                new ReceiverContext<Message>((carrier, key) -> carrier.headers().get(key), kind);
        context.setCarrier(message);
        Observation observation = describe(
                        "messaging.process.duration", context, "process", "process", message.subject())
                .contextualName("process " + pattern)
                .lowCardinalityKeyValue("messaging.destination.template", patterns.tagOf(pattern))
                .lowCardinalityKeyValue("messaging.consumer.group.name", groups.tagOf(group))
                .highCardinalityKeyValue("messaging.message.body.size", Integer.toString(message.payload().length))
                .start();
        Publisher<T> result;
        try (Observation.Scope ignored = observation.openScope()) {
            result = Objects.requireNonNull(work.apply(message), "The handler returned null.");
        } catch (RuntimeException | Error e) {
            result = Mono.error(e);
        }
        Flux<T> observed = observe(observation, result);
        return result instanceof Mono ? observed.singleOrEmpty() : observed;
    }

    private Observation describe(String meter, Observation.Context context, String name, String type, String subject) {
        return Observation.createNotStarted(meter, () -> context, registry)
                .lowCardinalityKeyValue("messaging.system", "weft")
                .lowCardinalityKeyValue("messaging.operation.name", name)
                .lowCardinalityKeyValue("messaging.operation.type", type)
                .highCardinalityKeyValue("messaging.destination.name", subject);
    }

    /** It stops before the end is signalled, so that what the subscriber does next is not counted in. */
    private static <T> Flux<T> observe(Observation observation, Publisher<T> operation) {
        return Flux.using(
                        () -> observation,
                        started -> Flux.from(operation).doOnError(signalled -> {
                            // What a responder hides from its requester belongs in its own span.
                            Throwable error = signalled instanceof ReplyException
                                    ? Objects.requireNonNullElse(signalled.getCause(), signalled)
                                    : signalled;
                            String type = error instanceof WeftException known
                                    ? known.reason().name()
                                    : error.getClass().getName();
                            started.highCardinalityKeyValue("error.type", type).error(error);
                        }),
                        Observation::stop)
                .contextWrite(inner -> inner.put(CONTEXT_KEY, observation));
    }

    /** A message whose headers are full goes without its trace. */
    private static Payload with(Payload payload, Map<String, String> headers) {
        try {
            return headers.isEmpty() ? payload : payload.withHeaders(headers);
        } catch (IllegalArgumentException e) {
            return payload;
        }
    }
}
