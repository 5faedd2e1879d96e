package dev.weft.spring.internal;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Weft;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Calls a method for each publication. It asks for a message only when a call may begin. */
final class MessageListener extends Listener {
    private final Messages messages;
    private final Calls calls;
    private final int concurrency;

    /** Null if the method blocks, so that its end is certain. */
    private final @Nullable Duration grace;

    MessageListener(Weft weft, ListenerTerms terms, Calls calls, @Nullable Duration grace, Failures failures) {
        super(failures);
        this.grace = grace;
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
        Mono<Void> call = process(messages, message, calls::call);
        if (grace != null) {
            return Watch.over(call, grace).onErrorResume(error -> {
                failures.report(error, message);
                return Mono.empty();
            });
        }
        return Mono.create(handled -> {
            try {
                handled.onCancel(call.subscribe(null, null, handled::success));
            } catch (RuntimeException | Error e) {
                failures.report(e, message);
                handled.success();
            }
        });
    }
}
