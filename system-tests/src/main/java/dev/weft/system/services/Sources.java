package dev.weft.system.services;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The roles that make {@link Stamp}s at a steady rate, until they are stopped. */
final class Sources {
    private final Service service;
    private final List<CompletableFuture<?>> running = new ArrayList<>();
    private volatile boolean stopping;

    Sources(Service service) {
        this.service = service;
    }

    void publish(Weft weft, String subject, String rate, int bytes) {
        run(weft.publish(subject, stamps("publish:" + subject, rate, bytes)));
    }

    /** Answers a request with a stream of replies. */
    void stream(Weft weft, String subject, String rate) {
        Responders.start(
                service,
                weft.serve(
                        subject,
                        request -> stamps("stream:" + subject, rate, Stamp.BYTES)
                                .map(Payload::of)
                                .subscribeOn(Schedulers.boundedElastic())));
    }

    /** Blocks the thread that asks for them. */
    Flux<byte[]> stamps(String name, String rate, int bytes) {
        var pace = new Pace(rate);
        AtomicLong count = service.count(name);
        return Flux.generate(sink -> {
            if (stopping) {
                sink.complete();
            } else {
                pace.awaitTurn();
                sink.next(Stamp.payload(count.getAndIncrement(), bytes));
            }
        });
    }

    /** Starts work that {@link #stop} waits for. */
    void run(Mono<Void> work) {
        running.add(work.doOnError(service::fail).toFuture());
    }

    boolean isStopping() {
        return stopping;
    }

    void stop() {
        stopping = true;
        running.forEach(CompletableFuture::join);
    }
}
