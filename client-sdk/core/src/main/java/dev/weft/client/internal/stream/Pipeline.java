package dev.weft.client.internal.stream;

import dev.weft.client.Payload;
import dev.weft.client.stream.Publish;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.FluxSink;

/** Stores a Flux of payloads. It takes enough of them to keep the way to the store full, and no more than are asked for. */
final class Pipeline extends BaseSubscriber<Payload> implements Producer.Listener {
    private static final int WINDOW_BYTES = 3 * 1024 * 1024;
    private static final int FIRST_WINDOW = 16;
    private static final int MOST_AHEAD = 16_384;

    private final Producer producer;
    private final String subject;
    private final Executor workers;
    private final FluxSink<Long> sink;
    private final AtomicInteger signals = new AtomicInteger();
    private volatile boolean givenUp;

    // Guarded by this.
    private List<Long> stored = new ArrayList<>();
    private @Nullable Throwable failure;
    private boolean hasBegun;
    private boolean sourceEnded;
    private int largest;
    private long asked;
    private long taken;
    private long emitted;

    Pipeline(Producer producer, String subject, Executor workers, FluxSink<Long> sink) {
        this.producer = producer;
        this.subject = subject;
        this.workers = workers;
        this.sink = sink;
    }

    void start(Publisher<Payload> payloads) {
        sink.onDispose(() -> {
            givenUp = true;
            dispose();
        });
        sink.onRequest(count -> signal());
        workers.execute(() -> payloads.subscribe(this));
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        synchronized (this) {
            hasBegun = true;
        }
        signal();
    }

    @Override
    protected void hookOnNext(Payload payload) {
        Item item = producer.prepare(payload, Publish.defaults());
        synchronized (this) {
            taken++;
            largest = Math.max(item.size(), largest - largest / 1024);
        }
        producer.add(subject, item, this, true);
    }

    @Override
    protected void hookOnComplete() {
        endSource(null);
    }

    /** What it emitted before is still stored. */
    @Override
    protected void hookOnError(Throwable error) {
        endSource(error);
    }

    @Override
    public synchronized void onStored(long sequence) {
        if (!givenUp) {
            stored.add(sequence);
        }
    }

    @Override
    public synchronized void onFailed(Throwable error) {
        failure = givenUp ? failure : error;
        givenUp = true;
    }

    @Override
    public boolean hasGivenUp() {
        return givenUp;
    }

    /** Calls that overlap are left to the first, so that the numbers stay in order. */
    @Override
    public void signal() {
        if (signals.getAndIncrement() > 0) {
            return;
        }
        for (int seen = 1; seen > 0; seen = signals.addAndGet(-seen)) {
            advance();
        }
    }

    private void advance() {
        List<Long> sequences;
        Throwable error;
        boolean isOver;
        synchronized (this) {
            sequences = stored;
            stored = new ArrayList<>();
            emitted += sequences.size();
            error = failure;
            isOver = givenUp || (sourceEnded && emitted == taken);
        }
        sequences.forEach(sink::next);
        if (!isOver) {
            askForMore();
        } else if (error == null) {
            sink.complete();
        } else if (!sink.isCancelled()) {
            sink.error(error);
        }
    }

    /** On a worker, since the source may block. */
    private synchronized void askForMore() {
        long window = largest == 0 ? FIRST_WINDOW : Math.max(2, Math.min(MOST_AHEAD, WINDOW_BYTES / largest));
        long more = Math.min(window, sink.requestedFromDownstream()) - (asked - emitted);
        if (hasBegun && !sourceEnded && more > 0) {
            asked += more;
            workers.execute(() -> request(more));
        }
    }

    private void endSource(@Nullable Throwable error) {
        synchronized (this) {
            sourceEnded = true;
            failure = failure == null ? error : failure;
        }
        signal();
    }
}
