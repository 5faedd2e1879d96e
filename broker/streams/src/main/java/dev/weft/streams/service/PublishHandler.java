package dev.weft.streams.service;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.internal.stream.Batch;
import dev.weft.client.internal.stream.Replies;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Answers a stream's durable publishes, and the copies of plain ones. */
final class PublishHandler {
    /** Beyond this, publishers are told to ask again. */
    private static final long MAX_OPEN_BYTES = 32 * 1024 * 1024;

    /** What keeping a request costs, besides its bytes, and each of its messages. */
    private static final int OVERHEAD = 64;

    private final StreamAppender appender;
    private final Republisher republisher;
    private final AtomicLong openBytes = new AtomicLong();

    /**
     * Repeats of messages before this are passed on all the same: a leader that was deposed may have stored them and no more, and
     * no subscriber would be told of a gap.
     */
    private final long inheritedUntil;

    private final class Request implements StreamAppender.Put {
        private final Message message;
        private final Batch batch;
        private final MonoSink<Payload> sink;

        Request(Message message, Batch batch, MonoSink<Payload> sink) {
            this.message = message;
            this.sink = sink;
            this.batch = batch;
        }

        @Override
        public String subject() {
            return message.subject().substring(StreamSubjects.PUT.length());
        }

        @Override
        public Batch batch() {
            return batch;
        }

        @Override
        public int length() {
            return message.payload().length + OVERHEAD * (1 + batch.messages().size());
        }

        @Override
        public void onStored(GroupCommit.Result result) {
            if (message.headers().containsKey(Batch.COPIES)) {
                answer(Payload.of(result.reply()));
                return;
            }
            boolean passes = !result.isRepeat() || result.first() < inheritedUntil;
            republisher.pass(subject(), passes ? result.stored() : List.of(), () -> answer(Payload.of(result.reply())));
        }

        @Override
        public void onFailed(WeftException cause) {
            answer(Replies.of(cause));
        }

        private void answer(Payload reply) {
            openBytes.addAndGet(-length());
            sink.success(reply);
        }
    }

    PublishHandler(StreamAppender appender, Republisher republisher, long inheritedUntil) {
        this.appender = appender;
        this.republisher = republisher;
        this.inheritedUntil = inheritedUntil;
    }

    Mono<Payload> onRequest(Message request) {
        if (openBytes.get() > MAX_OPEN_BYTES) {
            return Mono.just(Replies.of(Loop.notNow("The stream is busy.")));
        }
        Batch batch;
        try {
            batch = Batch.decode(request.payload());
        } catch (IllegalArgumentException e) {
            return Mono.just(Replies.of(new WeftException(WeftException.Reason.RESPONDER_FAILED, e.getMessage())));
        }
        return Mono.create(sink -> {
            var put = new Request(request, batch, sink);
            openBytes.addAndGet(put.length());
            appender.add(put);
        });
    }
}
