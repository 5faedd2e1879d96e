package dev.weft.client.stream;

import dev.weft.client.Message;
import reactor.core.publisher.Mono;

/** A message that a consumer's member has been given. As usual, each {@code Mono} does nothing until it is subscribed to. */
public interface Delivery {
    /** The message with its sequence number and time. */
    StoredMessage stored();

    /** The message alone. */
    default Message message() {
        return stored().message();
    }

    /** 1 the first time. A broker's crash can make it count too few. */
    int attempt();

    /** Says that it is done with, and completes once that is on disk. */
    Mono<Void> ack();

    /** Has it delivered again after the backoff. */
    Mono<Void> retry();

    /** Gives it up at once: sends it to the dead-letter subject, if there is one, and acknowledges it. */
    Mono<Void> reject();

    /** Starts the wait for its acknowledgement anew, for work that takes long. */
    Mono<Void> extend();
}
