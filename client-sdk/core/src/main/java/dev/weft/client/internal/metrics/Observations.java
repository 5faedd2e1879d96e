package dev.weft.client.internal.metrics;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.ReplyException;
import dev.weft.client.WeftException;
import dev.weft.fabric.Text;
import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.SenderContext;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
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
            Observation observation = describe("messaging.client.operation.duration", context, subject)
                    .lowCardinalityKeyValues(tagsOf(name, "send"))
                    .contextualName(name + " " + Text.printable(subject));
            if (outer.hasKey(CONTEXT_KEY)) {
                observation.parentObservation(outer.get(CONTEXT_KEY));
            }
            return observe(observation.start(), Flux.defer(() -> operation.apply(payload -> with(payload, headers))));
        });
    }

    /** For the messages of one subscription or responder. */
    public Processing processing(Kind kind, String pattern, String group) {
        return new Processing(kind, pattern, group);
    }

    private Observation describe(String meter, Observation.Context context, String subject) {
        return Observation.createNotStarted(meter, () -> context, registry)
                .highCardinalityKeyValue("messaging.destination.name", subject);
    }

    private static KeyValues tagsOf(String name, String type) {
        return KeyValues.of(
                "messaging.operation.name", name, "messaging.operation.type", type, "messaging.system", "weft");
    }

    private static void fail(Observation observation, Throwable signalled) {
        // What a responder hides from its requester belongs in its own span.
        Throwable error = signalled instanceof ReplyException
                ? Objects.requireNonNullElse(signalled.getCause(), signalled)
                : signalled;
        String type = error instanceof WeftException known
                ? known.reason().name()
                : error.getClass().getName();
        observation.highCardinalityKeyValue("error.type", type).error(error);
    }

    /** It stops before the end is signalled, so that what the subscriber does next is not counted in. */
    private static <T> Flux<T> observe(Observation observation, Publisher<T> operation) {
        return Flux.using(
                        () -> observation,
                        started -> Flux.from(operation).doOnError(error -> fail(started, error)),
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

    /** Observes the work on messages. Its pattern and group count among the bounded tags only once it is used. */
    public final class Processing {
        private final Kind kind;
        private final String pattern;
        private final String group;
        private final String spanName;
        private volatile @Nullable KeyValues tags;

        private Processing(Kind kind, String pattern, String group) {
            this.kind = kind;
            this.pattern = pattern;
            this.group = group;
            spanName = "process " + pattern;
        }

        /** Calls the work at once. The result must be subscribed to, and is a Mono if the work's is, so that it is not cancelled at its value. */
        @SuppressWarnings("try") // the scope is only to be open
        public <T> Publisher<T> process(Message message, Function<Message, ? extends Publisher<T>> work) {
            Observation observation = start(message);
            Publisher<T> result;
            try (Observation.Scope ignored = observation.openScope()) {
                result = Objects.requireNonNull(work.apply(message), "The handler returned null.");
            } catch (RuntimeException | Error e) {
                result = Mono.error(e);
            }
            Flux<T> observed = observe(observation, result);
            return result instanceof Mono ? observed.singleOrEmpty() : observed;
        }

        /** For work that has ended when it returns. */
        @SuppressWarnings("try") // the scope is only to be open
        public <E extends Throwable> void processNow(Message message, Messages.Work<E> work) throws E {
            Observation observation = start(message);
            try (Observation.Scope ignored = observation.openScope()) {
                work.run();
            } catch (Throwable e) {
                fail(observation, e);
                throw e;
            } finally {
                observation.stop();
            }
        }

        private Observation start(Message message) {
            return describe("messaging.process.duration", new ProcessContext(kind, message, tags()), message.subject())
                    .contextualName(spanName)
                    .highCardinalityKeyValue("messaging.message.body.size", Integer.toString(message.payload().length))
                    .start();
        }

        private KeyValues tags() {
            KeyValues known = tags;
            if (known == null) {
                known = tagsOf("process", "process")
                        .and("messaging.destination.template", patterns.tagOf(pattern))
                        .and("messaging.consumer.group.name", groups.tagOf(group));
                tags = known;
            }
            return known;
        }
    }
}
