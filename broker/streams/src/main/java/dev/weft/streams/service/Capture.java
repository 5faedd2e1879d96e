package dev.weft.streams.service;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.client.internal.message.HeaderCodec;
import dev.weft.client.internal.stream.Batch;
import dev.weft.protocol.stream.Slice;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Stores what is plainly published to a stream's subjects by a client that sends no copy, since it has yet to hear of the stream. A slow disk slows the publishers, and a full one does not. */
final class Capture {
    private static final System.Logger LOG = System.getLogger(Capture.class.getName());
    private static final int MAX_WAITING_BYTES = 8 * 1024 * 1024;
    private static final int OVERHEAD = 256;

    private final Context context;
    private final String stream;
    private final StreamAppender appender;
    private final Semaphore room = new Semaphore(MAX_WAITING_BYTES);
    private final AtomicLong gaps = new AtomicLong();

    /** Whether the last message failed too, so that this one is part of the same gap. */
    private boolean isFailing;

    private record Captured(Capture capture, String subject, Batch batch, int length) implements StreamAppender.Put {
        @Override
        public void onStored(GroupCommit.Result result) {
            capture.isFailing = false;
            capture.room.release(Math.min(length, MAX_WAITING_BYTES));
        }

        @Override
        public void onFailed(WeftException cause) {
            if (!capture.isFailing) {
                capture.onGap(cause);
            }
            capture.isFailing = true;
            capture.room.release(Math.min(length, MAX_WAITING_BYTES));
        }
    }

    Capture(Context context, String stream, StreamAppender appender) {
        this.context = context;
        this.stream = stream;
        this.appender = appender;
    }

    long gaps() {
        return gaps.get();
    }

    /** Subscribes, and returns what completes when the mesh knows. */
    Mono<Void> start(String pattern, Disposable.Composite owner, Runnable onFailure) {
        Messages messages =
                context.weft().subscribe(pattern, Subscribe.defaults().onGap(this::onGap));
        owner.add(messages.subscribe(this::onMessage, error -> {
            onGap(error);
            onFailure.run();
        }));
        return messages.active();
    }

    /** Blocks a worker of the client while too much waits, which holds the publishers. */
    private void onMessage(Message message) {
        byte[] headers = HeaderCodec.encode(message.headers());
        byte[] bytes = message.payload();
        if (headers.length > 0) {
            bytes = Arrays.copyOf(headers, headers.length + message.payload().length);
            System.arraycopy(message.payload(), 0, bytes, headers.length, message.payload().length);
        }
        int length = bytes.length + OVERHEAD;
        try {
            room.acquire(Math.min(length, MAX_WAITING_BYTES));
            var batch = new Batch(0, 0, List.of(new Slice(bytes, 0, bytes.length, headers.length)));
            appender.add(new Captured(this, message.subject(), batch, length));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            onGap(e);
        }
    }

    private void onGap(Throwable cause) {
        gaps.incrementAndGet();
        LOG.log(
                Level.WARNING,
                "The stream " + stream + " may lack messages that were not published durably. " + cause.getMessage());
    }
}
