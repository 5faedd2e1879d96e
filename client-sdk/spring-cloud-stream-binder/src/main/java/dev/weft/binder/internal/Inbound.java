package dev.weft.binder.internal;

import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamInfo;
import dev.weft.fabric.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.integration.core.MessageProducer;
import org.springframework.integration.core.Pausable;
import org.springframework.messaging.MessageChannel;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** An input binding: it takes messages as its threads become free, and opens its stream again when that fails. */
final class Inbound implements MessageProducer, Pausable {
    private static final Log LOG = LogFactory.getLog(WeftBinder.class);
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final Duration LINGER = Duration.ofMillis(5);
    private static final String OPENING = "It has not reached its stream yet.";

    private final Weft weft;
    private final Duration closeTimeout;
    private final Provisioner provisioner;
    private final InboundTerms terms;
    private final Retries retries;
    private final MessageChannel errors;
    private final Pause pause = new Pause();
    private @Nullable MessageChannel channel;
    private volatile @Nullable Run run;

    Inbound(
            Weft weft,
            WeftOptions options,
            Provisioner provisioner,
            InboundTerms terms,
            Retries retries,
            MessageChannel errors) {
        this.weft = weft;
        this.closeTimeout = options.closeTimeout();
        this.provisioner = provisioner;
        this.terms = terms;
        this.retries = retries;
        this.errors = errors;
    }

    @Override
    public void setOutputChannel(MessageChannel channel) {
        this.channel = channel;
    }

    @Override
    public @Nullable MessageChannel getOutputChannel() {
        return channel;
    }

    /** With a broker, it returns once what is sent will arrive. */
    @Override
    public synchronized void start() {
        if (run == null) {
            var started = new Run(Objects.requireNonNull(channel));
            run = started;
            started.start();
        }
    }

    /** Takes nothing new, and finishes what it has taken. */
    @Override
    public synchronized void stop() {
        Run ending = run;
        run = null;
        if (ending != null) {
            ending.stop();
        }
    }

    @Override
    public boolean isRunning() {
        return run != null;
    }

    /** Takes nothing new, and keeps its place. It does not wait for calls, so a function may pause its own binding. */
    @Override
    public void pause() {
        pause.set(true);
    }

    @Override
    public void resume() {
        pause.set(false);
    }

    @Override
    public boolean isPaused() {
        return pause.isOn();
    }

    /** Adds why it gets no messages, if it should and does not. */
    void tellTrouble(Map<String, String> troubles) {
        Run present = run;
        String trouble =
                present == null ? "" : present.dispatcher.takesMessages() ? present.trouble : Dispatcher.NO_SUBSCRIBER;
        if (!trouble.isEmpty()) {
            troubles.put(terms.describe(), trouble);
        }
    }

    /** From one start to its stop. */
    private final class Run {
        private final CompletableFuture<Boolean> tried = new CompletableFuture<>();
        private final CompletableFuture<Boolean> stopping = new CompletableFuture<>();
        private final int concurrency = terms.common().getConcurrency();
        private final Dispatcher dispatcher;

        /** They make the calls of a binding with no group. No daemons, since a service with no web server has no other thread to keep it alive. */
        private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
                concurrency, concurrency, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
                    var thread = new Thread(task, "weft-binding-" + Names.of(terms.pattern()));
                    thread.setDaemon(false);
                    return thread;
                });

        private volatile String trouble = OPENING;

        /** The stream that it has opened last, or zero before the first. */
        private volatile long streamId;

        /** The first message of that stream that is new to it, or zero if that is the first that was stored after its start. */
        private volatile long next;

        private final Instant startedAt = Instant.now();

        /** Whether the start has returned, so that the application may be sending. */
        private volatile boolean isStarted;

        Run(MessageChannel channel) {
            dispatcher = new Dispatcher(weft, provisioner, terms, retries, channel, errors, stopping);
        }

        void start() {
            threads.prestartCoreThread();
            Flux.defer(this::open)
                    .doOnError(this::onFailure)
                    .retryWhen(Retry.fixedDelay(Long.MAX_VALUE, PAUSE)
                            .filter(error -> !Provisioner.is(error, Reason.CLOSED)
                                    && !Provisioner.is(error, Reason.DISCONNECTED)))
                    .onErrorComplete()
                    .takeUntilOther(Mono.fromFuture(stopping, true))
                    .flatMap(task -> task, concurrency, 1)
                    .then(dispatcher.crew.finish())
                    .doFinally(end -> {
                        trouble = "The Weft client has given up or was closed. Restart the service.";
                        threads.shutdown();
                    })
                    .subscribe();
            provisioner.awaitUnlessWithoutBroker(tried);
            isStarted = true;
        }

        void stop() {
            stopping.complete(true);
            try {
                if (!threads.awaitTermination(closeTimeout.toNanos(), TimeUnit.NANOSECONDS)) {
                    LOG.error("The consumer of " + terms.describe()
                            + " did not finish its calls in time. Look for a stuck one, or raise weft.close-timeout.");
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                threads.shutdownNow();
                dispatcher.crew.close();
            }
        }

        private Flux<Mono<Void>> open() {
            String deadLetter = terms.deadLetter();
            // The application's own reject() would not add that stream.
            Mono<?> prepared =
                    deadLetter != null && terms.own().isManualAck() ? provisioner.streamOf(deadLetter) : Mono.empty();
            return prepared.then(provisioner.streamOf(terms.pattern()))
                    .flatMap(spec -> weft.streams().info(spec.name()))
                    .flatMapMany(stream -> {
                        if (streamId != 0 && streamId != stream.id()) {
                            next = 1; // It has been added again, so all that it has is new.
                        } else if (next == 0 && !isStarted) {
                            next = stream.lastSequence() + 1;
                        }
                        streamId = stream.id();
                        Flux<Mono<Void>> tasks = terms.group().isEmpty() ? read(stream) : consume(stream);
                        trouble = "";
                        tried.complete(true);
                        return tasks;
                    });
        }

        private Read whatIsNew() {
            return next == 0 ? Read.fromTime(startedAt) : Read.fromSequence(next);
        }

        private Flux<Mono<Void>> consume(StreamInfo stream) {
            var handover = new Handover(terms, stream);
            Flux<List<Delivery>> consumer = weft.streams()
                    .consumeBatches(
                            stream.spec().name(), terms.consume(whatIsNew(), handover, this::onGap), terms.batchSize());
            Mono<Boolean> untilPaused = Mono.firstWithSignal(
                    pause.when(true),
                    dispatcher
                            .crew
                            .run(consumer, taken -> dispatcher.take(taken, handover))
                            .thenReturn(false));
            return pause.when(false)
                    .then(untilPaused)
                    .repeat()
                    .takeWhile(isPaused -> isPaused)
                    .then()
                    // The consumer was removed, or is no longer the same. Joining it again would repeat all its work,
                    // and so would an end of the threads, after which a service exits and is restarted.
                    .onErrorResume(error -> Provisioner.is(error, Reason.CONFLICT), error -> {
                        onFailure(error);
                        return Mono.never();
                    })
                    .thenMany(Flux.empty());
        }

        /** A failure waits behind the messages that are being gathered into a list, which would be dropped with it. */
        private Flux<Mono<Void>> read(StreamInfo stream) {
            var failure = new AtomicReference<Mono<List<StoredMessage>>>(Mono.empty());
            return weft.streams()
                    .read(
                            stream.spec().name(),
                            whatIsNew().filter(terms.pattern()).onGap(this::onGap))
                    .doOnNext(stored -> next = stored.sequence() + 1)
                    .doOnError(error -> failure.set(Mono.error(error)))
                    .onErrorComplete()
                    .transform(all -> terms.batchSize() == 1
                            ? all.map(List::of)
                            : all.bufferTimeout(terms.batchSize(), LINGER, true))
                    .concatWith(Mono.defer(failure::get))
                    .map(taken -> dispatcher.subscribed().then(Mono.defer(() -> callUnlessPaused(taken))));
        }

        /** While it is paused, the read stays open, and is asked for nothing. */
        private Mono<Void> callUnlessPaused(List<StoredMessage> taken) {
            return pause.isOn()
                    ? pause.when(false)
                            .takeUntilOther(Mono.fromFuture(stopping, true))
                            .flatMap(resumed -> callUnlessPaused(taken))
                    : Mono.fromFuture(callAnonymously(taken));
        }

        private CompletableFuture<Void> callAnonymously(List<StoredMessage> taken) {
            return CompletableFuture.runAsync(() -> dispatcher.takeAnonymously(taken), threads)
                    .exceptionally(error -> {
                        LOG.error("The consumer of " + terms.describe() + " failed", error);
                        return null;
                    });
        }

        private void onFailure(Throwable error) {
            String text = Text.printable(String.valueOf(error.getMessage()));
            if (!text.equals(trouble)) {
                LOG.error("Cannot consume " + terms.describe() + ". " + text);
            }
            if (next == 0 && Provisioner.is(error, Reason.NO_STREAM)) {
                next = 1;
            }
            trouble = text;
            tried.complete(false);
        }

        private void onGap(WeftException gap) {
            LOG.error("The consumer of " + terms.describe() + " has missed messages. " + gap.getMessage());
        }
    }
}
