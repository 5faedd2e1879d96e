package dev.weft.client.stream;

import dev.weft.client.Message;
import reactor.core.publisher.Mono;

/** A message that a consumer's member has been given. As usual, each {@code Mono} does nothing until it is subscribed to. Once the ack wait has run out and the message has gone to another attempt, this one's calls complete and have no effect. */
public interface Delivery {
    /** The message with its sequence number and time. */
    StoredMessage stored();

    /** The message alone. */
    default Message message() {
        return stored().message();
    }

    /** 1 the first time. An attempt by a member that died may not count. */
    int attempt();

    /** Says that it is done with, and completes once that is on disk. */
    Mono<Void> ack();

    /** Has it delivered again after the backoff. */
    Mono<Void> retry();

    /** Likewise. If this was the last attempt, the dead letter names the cause. */
    default Mono<Void> retry(Throwable cause) {
        return retry();
    }

    /** Gives it up at once: sends it to the dead-letter subject, if there is one, and acknowledges it. */
    Mono<Void> reject();

    /** Likewise, and the dead letter names the cause. */
    default Mono<Void> reject(Throwable cause) {
        return reject();
    }

    /** Starts the wait for its acknowledgement anew, for work that takes long. */
    Mono<Void> extend();
}
