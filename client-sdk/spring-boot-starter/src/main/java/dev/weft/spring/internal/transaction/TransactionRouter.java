package dev.weft.spring.internal.transaction;

import dev.weft.client.proxy.Publication;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import reactor.core.publisher.Mono;

/** Sends a publication at once, holds it until its transaction has committed, or writes it to the outbox. */
public final class TransactionRouter implements Publication.Router {
    private final @Nullable Outbox outbox;
    private final long maxHeldBytes;

    public TransactionRouter(@Nullable Outbox outbox, long maxHeldBytes) {
        this.outbox = outbox;
        this.maxHeldBytes = maxHeldBytes;
    }

    @Override
    public Mono<Long> route(Publication publication) {
        return Mono.deferContextual(
                context -> route(publication, context.getOrDefault(TransactionContext.class, null)));
    }

    static IllegalStateException refusal(Publication publication, String why) {
        return new IllegalStateException("The client method " + publication.method() + " has sent nothing. " + why);
    }

    private Mono<Long> route(Publication publication, @Nullable TransactionContext context) {
        TransactionContext reactive = context != null && ReactiveCommit.isActive(context) ? context : null;
        boolean isInTransaction = reactive != null || ThreadTransaction.isActive();
        if (publication.wantsSequence() && isInTransaction) {
            throw refusal(
                    publication,
                    "Inside a transaction a message has no sequence number yet. Return void or Mono<Void>, or say immediate = true.");
        }
        // Outside a transaction too, or the message could pass earlier ones of its key.
        if (outbox != null && publication.isDurable() && !publication.wantsSequence()) {
            if (reactive != null) {
                throw refusal(
                        publication,
                        "The outbox cannot join a reactive transaction. Use a JDBC or JPA one, or say immediate = true.");
            }
            return outbox.add(publication).then(Mono.empty());
        }
        if (!isInTransaction) {
            return publication.send();
        }
        (reactive == null ? ThreadCommit.held() : ReactiveCommit.held(reactive)).add(publication, maxHeldBytes);
        return Mono.empty();
    }
}
