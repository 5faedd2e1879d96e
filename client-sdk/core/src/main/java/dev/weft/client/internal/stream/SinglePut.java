package dev.weft.client.internal.stream;

import org.jspecify.annotations.Nullable;
import reactor.core.publisher.MonoSink;

/** Waits for one durable message's sequence number. */
final class SinglePut implements Producer.Listener {
    private final MonoSink<Long> sink;
    private volatile boolean cancelled;
    private @Nullable Throwable failure;
    private long sequence;

    SinglePut(MonoSink<Long> sink) {
        this.sink = sink;
        sink.onCancel(() -> cancelled = true);
    }

    @Override
    public void onStored(long stored) {
        sequence = stored;
    }

    @Override
    public void onFailed(Throwable error) {
        failure = error;
    }

    @Override
    public void signal() {
        if (failure == null) {
            sink.success(sequence);
        } else {
            sink.error(failure);
        }
    }

    @Override
    public boolean hasGivenUp() {
        return cancelled;
    }
}
