package dev.weft.spring.internal;

import dev.weft.client.Messages;
import dev.weft.client.Weft;
import reactor.core.publisher.Mono;

/** Calls a method for each publication. It asks for a message only when a call may begin. */
final class MessageListener extends Listener {
    private final Messages messages;
    private final Calls calls;
    private final int concurrency;

    MessageListener(Weft weft, ListenerTerms terms, Calls calls, Failures failures) {
        super(failures);
        this.calls = calls;
        messages = subscribe(weft, terms);
        concurrency = terms.concurrencyOfMember();
    }

    @Override
    Mono<Void> run() {
        return endless(messages)
                .flatMap(message -> processSafely(messages, message, calls::call), concurrency, 1)
                .then();
    }

    @Override
    void close() {
        super.close();
        calls.close();
    }
}
