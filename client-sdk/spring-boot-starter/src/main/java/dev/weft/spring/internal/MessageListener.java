package dev.weft.spring.internal;

import dev.weft.client.Message;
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
        return endless(messages).flatMap(this::handle, concurrency, 1).then();
    }

    @Override
    void close() {
        super.close();
        calls.close();
    }

    private Mono<Void> handle(Message message) {
        return Mono.create(handled -> {
            try {
                handled.onCancel(process(messages, message, calls::call).subscribe(null, null, handled::success));
            } catch (RuntimeException | Error e) {
                // Reactor throws what it thinks fatal, such as a StackOverflowError, and would never end this call.
                failures.report(e, message);
                handled.success();
            }
        });
    }
}
