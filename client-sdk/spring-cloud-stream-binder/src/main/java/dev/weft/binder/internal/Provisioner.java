package dev.weft.binder.internal;

import dev.weft.binder.internal.BindingSettings.ForConsumer;
import dev.weft.binder.internal.BindingSettings.ForProducer;
import dev.weft.client.ConnectionEvent;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import dev.weft.spring.StreamBeans;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.stream.binder.ExtendedConsumerProperties;
import org.springframework.cloud.stream.binder.ExtendedProducerProperties;
import org.springframework.cloud.stream.provisioning.ConsumerDestination;
import org.springframework.cloud.stream.provisioning.ProducerDestination;
import org.springframework.cloud.stream.provisioning.ProvisioningProvider;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** Finds or adds the stream of a destination. Binding never fails for want of one: senders and consumers ask again. */
final class Provisioner
        implements ProvisioningProvider<
                ExtendedConsumerProperties<ForConsumer>, ExtendedProducerProperties<ForProducer>> {
    private static final Log LOG = LogFactory.getLog(WeftBinder.class);
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final Weft weft;
    private final Duration patience;
    private final Settings.ForStreams settings;
    private final List<StreamSpec> declared;

    private record Destination(String name) implements ProducerDestination, ConsumerDestination {
        @Override
        public String getName() {
            return name;
        }

        @Override
        public String getNameForPartition(int partition) {
            return name;
        }
    }

    Provisioner(Weft weft, WeftOptions options, Settings.ForStreams settings, List<StreamSpec> declared) {
        this.weft = weft;
        this.patience = options.connectTimeout();
        this.settings = settings;
        this.declared = declared;
    }

    @Override
    public ProducerDestination provisionProducerDestination(
            String name, ExtendedProducerProperties<ForProducer> properties) {
        if (settings.addStreams()) {
            awaitUnlessWithoutBroker(streamOf(name)
                    .doOnError(error -> LOG.warn("Cannot find or add the stream for " + Text.quoted(name)
                            + ", which a send will try again. " + Text.printable(String.valueOf(error.getMessage()))))
                    .onErrorComplete()
                    .toFuture());
        }
        return new Destination(name);
    }

    @Override
    public ConsumerDestination provisionConsumerDestination(
            String name, @Nullable String group, ExtendedConsumerProperties<ForConsumer> properties) {
        return new Destination(name.strip());
    }

    /** The stream that captures all of a pattern. After a conflict it looks again, since another service may have been first. */
    Mono<StreamSpec> streamOf(String pattern) {
        Mono<StreamSpec> once = weft.streams()
                .list()
                .onErrorResume(error -> is(error, Reason.DENIED), error -> guess(pattern))
                .map(StreamInfo::spec)
                .collectList()
                .flatMap(all ->
                        Mono.justOrEmpty(covering(all, pattern)).switchIfEmpty(Mono.defer(() -> add(pattern, all))));
        return once.onErrorResume(error -> is(error, Reason.CONFLICT), error -> once);
    }

    /**
     * Gives the binder's settings to the stream that it has added for a destination. Without a broker that is done later, and a refusal is
     * only logged.
     *
     * @throws IllegalArgumentException if they are refused, as when the stream would drop messages
     */
    void update(String pattern) {
        if (!settings.changesStreams() || covering(declared, pattern).isPresent()) {
            return;
        }
        CompletableFuture<?> updated = streamOf(pattern)
                .filter(spec ->
                        List.of(Names.of(pattern), Names.withChecksum(pattern)).contains(spec.name())
                                && spec.subjects().equals(List.of(pattern))
                                && !settings.applyTo(spec).equals(spec))
                .flatMap(spec -> weft.streams()
                        .declare(settings.applyTo(spec))
                        .onErrorMap(
                                error -> is(error, Reason.CONFLICT) || is(error, Reason.DENIED),
                                error -> new IllegalArgumentException(
                                        "The stream " + spec.name()
                                                + " cannot be given the settings under spring.cloud.stream.weft.binder. "
                                                + Text.printable(String.valueOf(error.getMessage())),
                                        error)))
                .retryWhen(Retry.fixedDelay(Long.MAX_VALUE, PAUSE)
                        .filter(error -> is(error, Reason.TIMEOUT) || is(error, Reason.NO_STREAM)))
                .doOnError(error -> LOG.error(Text.printable(String.valueOf(error.getMessage()))))
                .toFuture();
        awaitUnlessWithoutBroker(updated);
        if (updated.handle((value, error) -> error).getNow(null) instanceof IllegalArgumentException refusal) {
            throw refusal;
        }
    }

    /** Makes a call that stores a message, and once more if there was no stream for it. */
    <T> Mono<T> storing(String subject, Mono<T> call) {
        return call.onErrorResume(
                error -> is(error, Reason.NO_STREAM), error -> streamOf(subject).then(call));
    }

    /** For the start, which goes on without a broker. This may be on one of Reactor's threads, so it does not use block. */
    void awaitUnlessWithoutBroker(CompletableFuture<?> step) {
        CompletableFuture<?> lacksBroker = weft.events()
                .any(event -> event.type() == ConnectionEvent.Type.DISCONNECTED)
                .toFuture();
        CompletableFuture.anyOf(step, lacksBroker)
                .completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(error -> false)
                .join();
        lacksBroker.cancel(false);
    }

    static boolean is(Throwable error, Reason reason) {
        return error instanceof WeftException weft && weft.reason() == reason;
    }

    /** Only a client that may read every stream may list them. */
    private Mono<StreamInfo> guess(String pattern) {
        return weft.streams()
                .info(covering(declared, pattern).map(StreamSpec::name).orElse(Names.of(pattern)))
                .onErrorComplete(error -> is(error, Reason.NO_STREAM));
    }

    private Mono<StreamSpec> add(String pattern, List<StreamSpec> existing) {
        StreamSpec spec = covering(declared, pattern).orElse(null);
        if (spec == null && !settings.addStreams()) {
            return Mono.error(new WeftException(
                    Reason.NO_STREAM,
                    "No stream captures " + Text.quoted(pattern)
                            + ". Add one, or set spring.cloud.stream.weft.binder.add-streams to true."));
        }
        if (spec != null) {
            return StreamBeans.declare(weft, spec).map(StreamInfo::spec);
        }
        String name = Names.of(pattern);
        boolean isTaken = Stream.concat(existing.stream(), declared.stream())
                .anyMatch(other -> other.name().equals(name));
        return weft.streams()
                .add(settings.spec(isTaken ? Names.withChecksum(pattern) : name, pattern))
                .map(StreamInfo::spec);
    }

    private static Optional<StreamSpec> covering(List<StreamSpec> specs, String pattern) {
        byte[] wanted = Subjects.requirePattern(pattern);
        return specs.stream()
                .filter(spec -> spec.subjects().stream()
                        .anyMatch(each -> Subjects.covers(Subjects.requirePattern(each), wanted)))
                .findFirst();
    }
}
