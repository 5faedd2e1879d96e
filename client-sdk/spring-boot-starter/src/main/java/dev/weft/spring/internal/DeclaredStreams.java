package dev.weft.spring.internal;

import dev.weft.client.ConnectionEvent;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import dev.weft.spring.StreamBeans;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Adds the streams that the application has as beans, or gives them those settings, and adds them again when they have vanished. Settings are
 * given only once, so that instances with different beans do not take turns.
 */
public final class DeclaredStreams {
    private static final Log LOG = LogFactory.getLog(Weft.class);
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(5);

    private final Weft weft;
    private final List<Declared> all = new ArrayList<>();
    private final Disposable.Swap keeping = Disposables.swap();

    private static final class Declared {
        final StreamSpec spec;
        final CompletableFuture<@Nullable Void> tried = new CompletableFuture<>();
        volatile boolean exists;

        /** Zero until it has had the bean's settings. */
        volatile long id;

        volatile @Nullable Throwable failure;

        Declared(StreamSpec spec) {
            this.spec = spec;
        }
    }

    public DeclaredStreams(Weft weft, Iterable<StreamSpec> specs) {
        this.weft = weft;
        specs.forEach(spec -> all.add(new Declared(spec)));
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    /** A broker that is met again may have lost its data. It takes a while to deny that a stream exists, but adds one at once. */
    void start() {
        keeping.update(weft.events()
                .filter(event -> event.type() != ConnectionEvent.Type.DISCONNECTED)
                .switchMap(event -> Flux.merge(all.stream().map(this::keep).toList()))
                .subscribe());
    }

    void stop() {
        keeping.update(Disposables.disposed());
    }

    /** Completes when each has been added, or has failed once. */
    Mono<Void> tried() {
        return Mono.when(all.stream()
                .map(declared -> Mono.fromFuture(declared.tried, true))
                .toList());
    }

    /** Throws for a failure that waiting will not mend. */
    void requireNoneRefused() {
        for (Declared declared : all) {
            if (declared.id == 0
                    && declared.failure instanceof WeftException error
                    && (error.reason() == Reason.CONFLICT || error.reason() == Reason.DENIED)) {
                throw new DeclarationException(describe(declared, error), error);
            }
        }
    }

    List<String> missing() {
        return all.stream()
                .filter(declared -> !declared.exists)
                .map(declared -> declared.spec.name())
                .toList();
    }

    private Mono<Void> keep(Declared declared) {
        Mono<Void> next = Mono.defer(() -> declared.exists
                ? Mono.delay(CHECK_INTERVAL).then(check(declared))
                : Mono.delay(Listener.PAUSE).then(add(declared)));
        return add(declared).then(next.repeat().then());
    }

    /** One that is only unavailable is left alone: its name stays taken, and calls wait for it. */
    private Mono<Void> check(Declared declared) {
        return find(declared).onErrorResume(error -> declared.exists ? Mono.empty() : add(declared));
    }

    /** It asks for no message, which is the cheapest question about a stream. */
    private Mono<Void> find(Declared declared) {
        return Mono.defer(() -> weft.streams().get(declared.spec.name(), 0))
                .doOnSuccess(none -> declared.exists = true)
                .doOnError(WeftException.class, error -> {
                    if (error.reason() == Reason.NO_STREAM) {
                        declared.exists = false;
                    }
                })
                .then();
    }

    private Mono<Void> add(Declared declared) {
        return Mono.defer(() -> declared.id == 0
                        ? StreamBeans.declare(weft, declared.spec)
                        : weft.streams().add(declared.spec))
                .doOnNext(info -> onAdded(declared, info))
                .then()
                // It may well exist, with settings that it has been given since.
                .onErrorResume(error -> (declared.id == 0
                                ? Mono.<Void>empty()
                                : find(declared).onErrorComplete())
                        .then(Mono.fromRunnable(() -> onFailure(declared, error))));
    }

    private static void onAdded(Declared declared, StreamInfo info) {
        if (declared.id != 0 && declared.id != info.id()) {
            LOG.warn("The stream " + declared.spec.name()
                    + " was removed or lost with its messages, and has been added again.");
        }
        declared.id = info.id();
        declared.failure = null;
        declared.exists = true;
        declared.tried.complete(null);
    }

    private static void onFailure(Declared declared, Throwable error) {
        if (declared.exists) {
            return;
        }
        Throwable before = declared.failure;
        if (before == null || !Objects.equals(before.getMessage(), error.getMessage())) {
            LOG.error(describe(declared, error));
        }
        declared.failure = error;
        declared.tried.complete(null);
    }

    private static String describe(Declared declared, Throwable error) {
        return "The stream " + declared.spec.name()
                + (declared.id == 0
                        ? " cannot be given the settings of its bean. "
                        : " has vanished, and cannot be added again. ")
                + Text.printable(String.valueOf(error.getMessage()));
    }
}
