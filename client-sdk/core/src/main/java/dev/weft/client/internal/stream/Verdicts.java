package dev.weft.client.internal.stream;

import dev.weft.client.Payload;
import dev.weft.protocol.stream.StreamSubjects;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Sends a member's verdicts. Those that come while a request is on its way share the next. */
final class Verdicts {
    private static final int MAX_IN_REQUEST = 4096;

    private final Calls calls;
    private final Calls.Target stream;
    private final String consumer;
    final Membership membership;
    private final ArrayDeque<Entry> waiting = new ArrayDeque<>();
    private boolean isSending;

    private record Entry(Verdict verdict, long sequence, Duration time, MonoSink<Void> sink) {}

    Verdicts(Calls calls, Calls.Target stream, String consumer, Membership membership) {
        this.calls = calls;
        this.stream = stream;
        this.consumer = consumer;
        this.membership = membership;
    }

    Mono<Void> send(Verdict verdict, long sequence, Duration time) {
        return Mono.create(sink -> {
            if (add(new Entry(verdict, sequence, time, sink))) {
                sendNext();
            }
        });
    }

    private synchronized boolean add(Entry entry) {
        waiting.add(entry);
        boolean wasIdle = !isSending;
        isSending = true;
        return wasIdle;
    }

    private synchronized List<Entry> take() {
        var taken = new ArrayList<Entry>();
        while (!waiting.isEmpty() && taken.size() < MAX_IN_REQUEST) {
            taken.add(waiting.remove());
        }
        isSending = !taken.isEmpty();
        return taken;
    }

    private void sendNext() {
        List<Entry> entries = take();
        if (entries.isEmpty()) {
            return;
        }
        ByteBuffer out = ByteBuffer.allocate(Long.BYTES + entries.size() * Verdict.LENGTH)
                .order(ByteOrder.LITTLE_ENDIAN);
        out.putLong(membership.streamId());
        entries.forEach(
                entry -> out.put(entry.verdict.code).putLong(entry.sequence).putInt((int) entry.time.toMillis()));
        calls.ask(
                        stream,
                        StreamSubjects.USE + stream.value(),
                        Payload.of(out.array())
                                .withHeader(Verdict.CONSUMER, consumer)
                                .withHeader(Verdict.CONSUMER_ID, Long.toString(membership.consumerId())))
                .subscribe(
                        reply -> {
                            sendNext();
                            entries.forEach(entry -> entry.sink.success());
                        },
                        error -> {
                            sendNext();
                            entries.forEach(entry -> entry.sink.error(error));
                        });
    }
}
