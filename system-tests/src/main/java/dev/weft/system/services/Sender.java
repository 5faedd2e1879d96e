package dev.weft.system.services;

import dev.weft.client.Weft;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Flux;

/**
 * Publishes endless numbered streams, and counts what the SDK has pulled for each subject. At its cue it ends the
 * streams and closes.
 *
 * <p>Arguments: the number of connections, then for each stream of a connection {@code subject:bytes:rate}, where the
 * rate is a number per second or {@code max}. A payload begins with two longs: its stream's id and its own number.
 */
public final class Sender {
    private Sender() {}

    public static void main(String[] args) {
        Service.run(service -> {
            var ending = new AtomicBoolean();
            List<Weft> connections = new ArrayList<>();
            List<CompletableFuture<?>> streams = new ArrayList<>();
            for (int i = Integer.parseInt(args[0]); i > 0; i--) {
                Weft weft = Weft.connect();
                connections.add(weft);
                for (String stream : List.of(args).subList(1, args.length)) {
                    String[] parts = stream.split(":", -1);
                    Flux<byte[]> payloads =
                            numbered(Integer.parseInt(parts[1]), new Pace(parts[2]), service.count(parts[0]), ending);
                    streams.add(weft.publish(parts[0], payloads)
                            .doOnError(service::fail)
                            .toFuture());
                }
            }
            System.err.println("publishing on Java " + Runtime.version().feature());
            service.awaitCue();
            ending.set(true);
            streams.forEach(CompletableFuture::join);
            connections.forEach(Weft::close);
        });
    }

    private static Flux<byte[]> numbered(int size, Pace pace, AtomicLong count, AtomicBoolean ending) {
        long id = ThreadLocalRandom.current().nextLong();
        return Flux.generate(() -> 0L, (number, sink) -> {
            if (ending.get()) {
                sink.complete();
            } else {
                pace.awaitTurn();
                count.incrementAndGet();
                sink.next(ByteBuffer.allocate(size).putLong(id).putLong(number).array());
            }
            return number + 1;
        });
    }
}
