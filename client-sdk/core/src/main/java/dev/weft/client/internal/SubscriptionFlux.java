package dev.weft.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Policy;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;

/** Gives each subscriber a {@link Delivery}. The first takes over one that {@link #active} has started. */
final class SubscriptionFlux extends Messages {
    private final ClientAgent agent;
    private final byte[] pattern;
    private final Subscribe options;
    private final Object monitor = new Object();
    private @Nullable Delivery latest;
    private boolean latestHasSubscriber;
    private boolean latestWasAwaited;

    SubscriptionFlux(ClientAgent agent, String pattern, Subscribe options) {
        this.agent = agent;
        this.options = options;
        this.pattern = pattern(pattern);
    }

    static byte[] pattern(String text) {
        try {
            return Subjects.requirePattern(text);
        } catch (IllegalArgumentException e) {
            throw new WeftException(WeftException.Reason.BAD_SUBJECT, e.getMessage());
        }
    }

    @Override
    public Mono<Void> active() {
        // Not Mono.fromFuture, which starts nothing until it has demand.
        return Mono.create(sink -> delivery(false).whenActive(sink));
    }

    @Override
    public void subscribe(CoreSubscriber<? super Message> subscriber) {
        delivery(true).attach(subscriber);
    }

    private Delivery delivery(boolean forSubscriber) {
        Delivery delivery;
        synchronized (monitor) {
            // The first active() is about the latest even if that is over, since a quick subscriber may get there
            // first.
            if (latest != null && (forSubscriber ? !latestHasSubscriber : !(latestWasAwaited && latest.isOver()))) {
                latestHasSubscriber |= forSubscriber;
                latestWasAwaited |= !forSubscriber;
                return latest;
            }
            delivery = new Delivery(agent, options, policy() != Policy.HOLD);
            latest = delivery;
            latestHasSubscriber = forSubscriber;
            latestWasAwaited = !forSubscriber;
        }
        byte[] group = options.groupName().orElse("").getBytes(UTF_8);
        delivery.start(account -> agent.subscriptions.add(
                new Terms(
                        pattern,
                        policy(),
                        group,
                        agent.random.nextLong(),
                        options.bufferMessages(),
                        options.bufferBytes()),
                account));
        return delivery;
    }

    private Policy policy() {
        if (options.groupName().isPresent()) {
            return options.isByKey() ? Policy.KEYED_GROUP : Policy.GROUP;
        }
        return switch (options.overflow()) {
            case HOLD -> Policy.HOLD;
            case DROP_OLDEST -> Policy.DROP_OLDEST;
            case LATEST -> Policy.LATEST;
            case FAIL -> Policy.FAIL;
        };
    }
}
