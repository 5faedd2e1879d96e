package dev.weft.system.services;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import java.time.Duration;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A {@link Witness}'s requests. Of every four, two are echoed, one gets a stream of replies, and nobody serves the last. */
final class Calls {
    private static final int REPLIES = 12;
    private static final Duration SLOW_REPLY = Duration.ofMillis(300);

    private Calls() {}

    static void call(Witness witness, String topic, String rate) {
        witness.note("feeding", witness.name + "/" + topic);
        witness.sources.run(new Feed(witness, topic, rate, 4)
                .tokens()
                // Its thread never rests, so requests that were handed to it would pile up.
                .subscribeOn(Schedulers.boundedElastic(), false)
                .doOnNext(token -> witness.note("asked", token))
                .flatMap(
                        token -> outcome(witness.weft, topic, token)
                                .doOnNext(outcome -> witness.note("answered", token, outcome)),
                        Integer.MAX_VALUE)
                .then());
    }

    static void answer(Witness witness, String topic) {
        witness.persist(
                "responder",
                () -> witness.weft
                        .serve(topic + ".*", request -> {
                            Token token = Token.of(request);
                            witness.note("served", token);
                            Flux<Payload> replies =
                                    Flux.range(0, repliesTo(token)).map(index -> Payload.of(token + " " + index));
                            return token.number() % 4 == 0 ? replies : replies.delaySubscription(SLOW_REPLY);
                        })
                        .ended());
    }

    private static Mono<String> outcome(Weft weft, String topic, Token token) {
        boolean served = token.number() % 4 != 3;
        byte[] payload = token.payload(200);
        Flux<Message> replies = repliesTo(token) > 1
                ? weft.requestStream(topic + ".many", payload).limitRate(4)
                : weft.request(served ? topic + ".one" : "nobody", payload).flux();
        return replies.index((index, reply) -> reply.text().equals(token + " " + index))
                .takeWhile(right -> right)
                .count()
                .map(count -> served && count == repliesTo(token) ? "REPLY" : "WRONG after " + count + " replies")
                .onErrorResume(
                        WeftException.class,
                        error -> Mono.just(
                                !served && error.reason() == WeftException.Reason.NO_RESPONDERS
                                        ? "UNWANTED"
                                        : error.reason() + " " + error.getMessage()));
    }

    private static int repliesTo(Token token) {
        return token.number() % 4 == 2 ? REPLIES : 1;
    }
}
