package dev.weft.system.services;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * The roles that make requests. Those with a rate expect echoes, and keep {@code .answered} and {@code .sent}, the time at
 * which the newest of the answered was sent.
 */
final class Requesters {
    private static final Duration LONG_TIMEOUT = Duration.ofMinutes(10);

    private final Service service;
    private final Sources sources;

    Requesters(Service service, Sources sources) {
        this.service = service;
        this.sources = sources;
    }

    /** A request that fails fails the service. */
    void ask(Weft weft, String subject, String rate) {
        start(weft, subject, "ask:" + subject, rate, request -> request);
    }

    /** A request that fails is counted under {@code .failed}. */
    void keepTrying(Weft weft, String subject, String rate) {
        AtomicLong failed = service.count("try:" + subject + ".failed");
        start(
                weft,
                subject,
                "try:" + subject,
                rate,
                request -> request.onErrorResume(WeftException.class, error -> {
                    failed.incrementAndGet();
                    return Mono.empty();
                }));
    }

    /** Opens so many requests and as many streams, and counts their failures by reason, like {@code .TIMEOUT}. */
    void open(Weft weft, String subject, int each) {
        Payload empty = Payload.of("");
        Flux.range(0, each)
                .flatMap(i -> Flux.just(
                        weft.request(subject, empty, LONG_TIMEOUT).flux(), weft.requestStream(subject, empty)))
                .flatMap(call -> call.onErrorResume(WeftException.class, error -> {
                    service.count("open:" + subject + "." + error.reason()).incrementAndGet();
                    return Mono.empty();
                }))
                .subscribe(null, service::fail);
    }

    private void start(Weft weft, String subject, String name, String rate, UnaryOperator<Mono<Message>> onFailure) {
        AtomicLong answered = service.count(name + ".answered");
        AtomicLong sentNs = service.count(name + ".sent");
        sources.run(sources.stamps(name, rate, Stamp.BYTES)
                .subscribeOn(Schedulers.boundedElastic())
                .flatMap(payload -> onFailure.apply(echoOf(weft, subject, payload)), Integer.MAX_VALUE)
                .doOnNext(reply -> {
                    sentNs.accumulateAndGet(Stamp.of(reply).sentNs(), Math::max);
                    answered.incrementAndGet();
                })
                .then());
    }

    private static Mono<Message> echoOf(Weft weft, String subject, byte[] payload) {
        return weft.request(subject, payload)
                .filter(reply -> Arrays.equals(reply.payload(), payload))
                .switchIfEmpty(Mono.error(() -> new IllegalStateException("A request to " + subject + " got no echo")));
    }
}
