package dev.weft.system.services;

import dev.weft.client.Payload;
import dev.weft.client.Responder;
import dev.weft.client.Weft;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Mono;

/** The roles that take requests, and count them. */
final class Responders {
    private static final Duration SLOW_REPLY = Duration.ofMillis(150);

    private Responders() {}

    /** Every other reply is slow, so that some requests are open at any time. */
    static void echo(Service service, Weft weft, String subject) {
        AtomicLong count = service.count("echo:" + subject);
        start(service, weft.serve(subject, request -> {
            Mono<Payload> reply = Mono.just(Payload.of(request.payload()));
            return count.incrementAndGet() % 2 == 0 ? reply.delayElement(SLOW_REPLY) : reply;
        }));
    }

    /** Leaves every request open. */
    static void ignore(Service service, Weft weft, String subject) {
        AtomicLong count = service.count("ignore:" + subject);
        start(service, weft.serve(subject, request -> {
            count.incrementAndGet();
            return Mono.never();
        }));
    }

    static void start(Service service, Responder responder) {
        responder.ended().subscribe(null, service::fail);
        responder.active().block();
    }
}
