package dev.weft.spring;

import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A bean that pauses and resumes this instance's {@link WeftListener}s by their {@linkplain WeftListener#id ids}. Safe from any thread. */
public interface WeftListeners {
    /** What a listener is doing. Later versions may add more. */
    enum State {
        /** It gets messages. */
        ACTIVE,
        /** It should get messages and does not, as when it lacks a broker or its stream. */
        INACTIVE,
        /** It takes nothing new, and is finishing what it has. */
        PAUSING,
        /** It has been paused, has not been started, or its context is not running. */
        PAUSED
    }

    /** The state of each listener now, in the order of their ids. */
    Map<String, State> states();

    /**
     * Has a listener leave its subscription, group or consumer, and finish the messages that it has. A broadcast listener misses what is
     * published meanwhile, and reports a {@code GAP} when it is resumed. It does not block, so a listener may pause itself.
     *
     * @return completes when those messages are handled, so the listener's own method must not wait for it
     * @throws IllegalArgumentException if no listener has this id
     */
    CompletableFuture<Void> pause(String id);

    /**
     * Has a paused listener go on, once it has finished its earlier messages. It does not block.
     *
     * @return completes when the listener is active, or its first try has failed. It keeps trying then
     * @throws IllegalArgumentException if no listener has this id
     */
    CompletableFuture<Void> resume(String id);
}
