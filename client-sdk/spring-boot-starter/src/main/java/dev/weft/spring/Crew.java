package dev.weft.spring;

import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Handovers;
import dev.weft.fabric.Internal;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import reactor.core.Disposable;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.util.context.Context;

/**
 * Runs the calls of a durable listener or a binding. It asks for messages only when a call can begin, since that starts their ack
 * wait, and keeps them for as long as the call takes. No call waits for the verdicts of those before it.
 */
@Internal
public final class Crew implements AutoCloseable {
    /** What work returns that has ended already. */
    public static final Mono<Void> DONE = Mono.empty();

    /** Up to so many blocking calls run on the client's workers, each as a member. More would leave those too few. */
    private static final int MOST_MEMBERS = 32;

    private static final int EXTENSIONS_PER_WAIT = 3;
    private static final Duration POLL = Duration.ofMillis(5);

    private final int members;
    private final int callsOfMember;
    private final @Nullable ExecutorService pool;
    private final BiConsumer<Throwable, Delivery> onFailure;
    private final Disposable keeping;
    private final Set<Call> running = ConcurrentHashMap.newKeySet();
    private final Handovers handovers = new Handovers();
    private final AtomicInteger unsettled = new AtomicInteger();
    private final AtomicReference<@Nullable Throwable> lastFailure = new AtomicReference<>();
    private volatile boolean hasEnded;

    /** The last argument hears of verdicts that did not reach the stream, and of work that breaks its contract by failing. */
    public Crew(int concurrency, boolean blocks, Duration ackWait, BiConsumer<Throwable, Delivery> onFailure) {
        this.onFailure = onFailure;
        members = blocks && concurrency <= MOST_MEMBERS ? concurrency : 1;
        callsOfMember = concurrency / members;
        var threads = new CustomizableThreadFactory("weft-call-");
        threads.setDaemon(true);
        pool = blocks && callsOfMember > 1 ? Executors.newCachedThreadPool(threads) : null;
        keeping = Flux.interval(ackWait.dividedBy(EXTENSIONS_PER_WAIT)).subscribe(tick -> extendAll());
    }

    /**
     * Takes from the consumer until that ends, or this is cancelled. It begins once the calls of an earlier run have ended.
     *
     * @param work {@linkplain #settle settles} the messages, and gives what completes when another call may take its place
     */
    public Mono<Void> run(Flux<List<Delivery>> consumer, Function<List<Delivery>, Mono<Void>> work) {
        Mono<Void> member = Mono.create(sink -> {
            var joined = new Member(sink, work);
            sink.onCancel(joined);
            consumer.subscribe(joined);
        });
        return until(this::isIdle)
                .thenMany(Flux.range(0, members).flatMap(each -> member, members))
                .then();
    }

    /** Sends a verdict, and does not wait for it. */
    public void settle(Delivery delivery, Mono<Void> verdict) {
        unsettled.incrementAndGet();
        verdict.subscribe(new Settlement(delivery));
    }

    /** For after the last run. Completes when all calls have ended, and the stream has heard how. */
    public Mono<Void> finish() {
        return until(() -> isIdle() && unsettled.get() == 0).doOnSuccess(none -> hasEnded = true);
    }

    @Override
    public void close() {
        hasEnded = true;
        keeping.dispose();
        running.forEach(Call::dispose);
        if (pool != null) {
            pool.shutdownNow();
        }
    }

    /** Completes once the condition holds, which it looks at every few milliseconds. */
    public static Mono<Void> until(BooleanSupplier condition) {
        return Mono.defer(() -> condition.getAsBoolean()
                        ? Mono.just(true)
                        : Mono.delay(POLL).thenReturn(false))
                .repeat()
                .any(holds -> holds)
                .then();
    }

    private boolean isIdle() {
        return handovers.areOver() && running.isEmpty();
    }

    /** If an extension fails, its message may only be repeated. */
    private void extendAll() {
        running.forEach(call ->
                call.taken.forEach(each -> each.extend().onErrorComplete().subscribe()));
    }

    private final class Member extends BaseSubscriber<List<Delivery>> {
        private final MonoSink<Void> sink;
        private final Function<List<Delivery>, Mono<Void>> work;

        Member(MonoSink<Void> sink, Function<List<Delivery>, Mono<Void>> work) {
            this.sink = sink;
            this.work = work;
        }

        @Override
        public Context currentContext() {
            return Context.of(Handovers.class, handovers);
        }

        @Override
        protected void hookOnSubscribe(Subscription subscription) {
            request(callsOfMember);
        }

        @Override
        protected void hookOnNext(List<Delivery> taken) {
            var call = new Call(this, taken);
            running.add(call);
            if (hasEnded) {
                running.remove(call); // They come again after the ack wait.
            } else if (pool == null) {
                call.run();
            } else {
                pool.execute(call);
            }
        }

        @Override
        protected void hookOnError(Throwable error) {
            sink.error(error);
        }

        @Override
        protected void hookOnComplete() {
            sink.success();
        }
    }

    private final class Call extends BaseSubscriber<Void> implements Runnable {
        private final Member member;
        private final List<Delivery> taken;

        Call(Member member, List<Delivery> taken) {
            this.member = member;
            this.taken = taken;
        }

        @Override
        public void run() {
            try {
                Mono<Void> rest = member.work.apply(taken);
                if (DONE.equals(rest)) {
                    hookOnComplete();
                } else {
                    rest.subscribe(this);
                }
            } catch (RuntimeException | Error e) {
                hookOnError(e);
            }
        }

        @Override
        protected void hookOnError(Throwable error) {
            onFailure.accept(error, taken.get(0));
            hookOnComplete();
        }

        @Override
        protected void hookOnComplete() {
            if (running.remove(this)) {
                member.request(1);
            }
        }

        /** An object's own hash is dear the first time that it is asked for. */
        @Override
        public int hashCode() {
            return Long.hashCode(taken.get(0).stored().sequence());
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other;
        }
    }

    private final class Settlement extends BaseSubscriber<Void> {
        private final Delivery delivery;

        Settlement(Delivery delivery) {
            this.delivery = delivery;
        }

        /** Thousands of verdicts may share one request, whose failure is told once. */
        @Override
        protected void hookOnError(Throwable error) {
            if (!error.equals(lastFailure.getAndSet(error))) {
                onFailure.accept(error, delivery);
            }
            hookOnComplete();
        }

        @Override
        protected void hookOnComplete() {
            unsettled.decrementAndGet();
        }
    }
}
