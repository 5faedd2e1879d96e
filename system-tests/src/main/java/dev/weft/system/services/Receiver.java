package dev.weft.system.services;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Weft;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Receives the streams of {@link Sender}s, counts them by pattern, and fails if one skips or repeats a number. At its
 * first cue it starts to take messages as fast as it can, and at the second it closes.
 *
 * <p>Arguments: the number of connections, then for each subscription of a connection {@code pattern:rate}, where the
 * rate is a number per second, {@code max} or {@code stalled}.
 */
public final class Receiver {
    private Receiver() {}

    public static void main(String[] args) {
        Service.run(service -> {
            var released = new CompletableFuture<Boolean>();
            List<Weft> connections = new ArrayList<>();
            for (int i = Integer.parseInt(args[0]); i > 0; i--) {
                Weft weft = Weft.connect();
                connections.add(weft);
                for (String subscription : List.of(args).subList(1, args.length)) {
                    String[] parts = subscription.split(":", -1);
                    Runnable delay = delay(parts[1], released);
                    Messages messages = weft.subscribe(parts[0]);
                    messages.subscribe(checker(service, parts[0]).andThen(message -> delay.run()), service::fail);
                    messages.active().block();
                }
            }
            System.err.println("subscribed on Java " + Runtime.version().feature());
            service.awaitCue();
            released.complete(true);
            service.awaitCue();
            connections.forEach(Weft::close);
        });
    }

    private static Runnable delay(String rate, CompletableFuture<Boolean> released) {
        if (rate.equals("stalled")) {
            return released::join;
        }
        var pace = new Pace(rate);
        return () -> {
            if (!released.isDone()) {
                pace.awaitTurn();
            }
        };
    }

    private static Consumer<Message> checker(Service service, String pattern) {
        AtomicLong count = service.count(pattern);
        Map<Long, AtomicLong> dueByStream = new HashMap<>();
        return message -> {
            var payload = ByteBuffer.wrap(message.payload());
            long due = dueByStream
                    .computeIfAbsent(payload.getLong(), id -> new AtomicLong())
                    .getAndIncrement();
            long number = payload.getLong();
            if (number != due) {
                service.fail(new IllegalStateException(pattern + " got " + number + " where " + due + " was due"));
            }
            count.incrementAndGet();
        };
    }
}
