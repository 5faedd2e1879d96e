package dev.weft.spring.internal;

import dev.weft.client.Message;
import dev.weft.client.Overflow;
import dev.weft.client.Receiver;
import dev.weft.client.Responder;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import reactor.core.publisher.Mono;

/** Answers requests with what a method returns. */
final class RequestListener extends Listener {
    private final Weft weft;
    private final ListenerTerms terms;
    private final Calls calls;

    RequestListener(Weft weft, ListenerTerms terms, Calls calls, Failures failures) {
        super(failures);
        this.weft = weft;
        this.terms = terms;
        this.calls = calls;
    }

    @Override
    Mono<Void> run() {
        return reopening(Mono.defer(this::serve)).then(calls.idle());
    }

    @Override
    void close() {
        super.close();
        calls.close();
    }

    private Mono<Void> serve() {
        return Mono.using(
                this::watchFirstMessage,
                first -> {
                    Responder responder = weft.serve(terms.template().pattern(), terms.concurrency(), calls::call);
                    onOpened(responder.active());
                    Runnable finish = () -> {
                        first.dispose();
                        responder.finish();
                    };
                    return finishedBy(finish, responder.ended()).then();
                },
                Receiver::dispose);
    }

    /**
     * A method that was meant for events and happens to return a value, as one from Kafka may, looks just like a responder. The first message
     * on its subjects tells which it is, so only that one is looked at.
     */
    private Receiver watchFirstMessage() {
        Subscribe once =
                Subscribe.defaults().limit(1).overflow(Overflow.DROP_OLDEST).onGap(gap -> {});
        Receiver first = weft.receive(terms.template().pattern(), once, view -> {
            Message message = view.isRequest() ? null : view.copy();
            // A NATS client's request is seen as a publication with a reply subject.
            if (message != null && message.replyTo().isEmpty()) {
                failures.report(
                        new IllegalStateException(
                                "It has not got this published message, and will get no others: it returns a value, so it only answers requests."
                                        + " To receive events, as @KafkaListener and @RabbitListener do, return void or Mono<Void>."),
                        message);
            }
        });
        first.ended().onErrorComplete().subscribe(); // What ends it early is reported for the responder.
        return first;
    }
}
