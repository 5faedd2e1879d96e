package dev.weft.spring.internal;

import dev.weft.client.Responder;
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
        Responder responder = weft.serve(terms.template().pattern(), terms.concurrency(), calls::call);
        onOpened(responder.active());
        return finishedBy(responder::finish, responder.ended()).then();
    }
}
