package dev.weft.spring.internal;

import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** Adds the streams that the application has as beans, or gives them those settings, and keeps trying until that is done. */
public final class DeclaredStreams {
    private static final Log LOG = LogFactory.getLog(Weft.class);

    private final Weft weft;
    private final List<Declared> all = new ArrayList<>();
    private final Disposable.Composite adding = Disposables.composite();

    private static final class Declared {
        final StreamSpec spec;
        final CompletableFuture<@Nullable Void> tried = new CompletableFuture<>();
        volatile boolean exists;
        volatile @Nullable Throwable failure;

        Declared(StreamSpec spec) {
            this.spec = spec;
        }
    }

    public DeclaredStreams(Weft weft, Iterable<StreamSpec> specs) {
        this.weft = weft;
        specs.forEach(spec -> all.add(new Declared(spec)));
    }

    void start() {
        all.forEach(declared -> adding.add(add(declared).subscribe()));
    }

    void stop() {
        adding.dispose();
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
            if (declared.failure instanceof WeftException error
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

    private Mono<?> add(Declared declared) {
        return Mono.defer(() -> weft.streams().declare(declared.spec))
                .doOnNext(info -> {
                    declared.exists = true;
                    declared.tried.complete(null);
                })
                .doOnError(error -> onFailure(declared, error))
                .retryWhen(Retry.fixedDelay(Long.MAX_VALUE, Listener.PAUSE));
    }

    private static void onFailure(Declared declared, Throwable error) {
        Throwable before = declared.failure;
        if (before == null || !Objects.equals(before.getMessage(), error.getMessage())) {
            LOG.error(describe(declared, error));
        }
        declared.failure = error;
        declared.tried.complete(null);
    }

    private static String describe(Declared declared, Throwable error) {
        return "The stream " + declared.spec.name() + " cannot be given the settings of its bean. "
                + Text.printable(String.valueOf(error.getMessage()));
    }
}
