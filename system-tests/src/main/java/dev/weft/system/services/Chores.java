package dev.weft.system.services;

import dev.weft.client.Subscribe;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StreamSpec;
import java.time.Duration;
import reactor.core.publisher.Mono;

/** A {@link Witness}'s roles on a stream whose publishers and members may die, and whose messages are not always acknowledged. */
final class Chores {
    private static final int ATTEMPTS = 4;

    private Chores() {}

    /** Adds a stream for the subjects below its name. Zero seconds keep its messages for ever. */
    static void keep(Witness witness, String stream, int replicas, int seconds) {
        var spec = StreamSpec.of(stream, stream + ".*").withReplicas(replicas).withMaxAge(Duration.ofSeconds(seconds));
        witness.weft.streams().add(spec).block();
    }

    static void assign(Witness witness, String stream, String rate) {
        String subject = stream + ".new";
        witness.note("feeding", witness.name + "/" + subject);
        witness.sources.run(new Feed(witness, subject, rate, 1)
                .forEach(token -> witness.weft
                        .streams()
                        .publish(subject, token.payload(100))
                        .doOnNext(sequence -> witness.note("assigned", token))));
    }

    static void tackle(Witness witness, String stream, String deadLetters) {
        Consume options = Consume.named("workers")
                .ackWait(Duration.ofSeconds(2))
                .backoff(Duration.ofMillis(50), Duration.ofMillis(200))
                .deadLetter(deadLetters + ".new", ATTEMPTS);
        witness.persist(
                "consumer",
                () -> witness.weft
                        .streams()
                        .consume(stream, options)
                        .flatMap(delivery -> respond(witness, delivery), 16)
                        .then());
    }

    /** Notes what a subscriber gets, since that must be in the stream too, and the dead letters. */
    static void oversee(Witness witness, String stream, String deadLetters) {
        witness.persist(
                "overseer",
                () -> witness.weft
                        .subscribe(stream + ".*", Subscribe.defaults().onGap(gap -> {}))
                        .doOnNext(message -> witness.note("assigned", Token.of(message)))
                        .then());
        witness.weft
                .streams()
                .read(deadLetters)
                .subscribe(stored -> witness.note("buried", Token.of(stored.message())), witness.service::fail);
    }

    private static Mono<Void> respond(Witness witness, Delivery delivery) {
        Token token = Token.of(delivery.message());
        int way = token.number() % 10;
        witness.note("given", token);
        if (way == 0) {
            return delivery.reject();
        } else if (way == 1 || (way == 2 && delivery.attempt() == 1)) {
            return delivery.retry();
        } else if (way == 3 && delivery.attempt() == 1) {
            return Mono.empty();
        }
        witness.note("tackled", token);
        return delivery.ack().doOnSuccess(nothing -> witness.note("acknowledged", token));
    }
}
