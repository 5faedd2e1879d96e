package dev.weft.client;

import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The options of a subscription. Each method returns a changed copy. */
public final class Subscribe {
    private static final Subscribe DEFAULTS = new Subscribe(Long.MAX_VALUE, null);

    private final long limit;
    private final @Nullable Consumer<WeftException> gapHandler;

    private Subscribe(long limit, @Nullable Consumer<WeftException> gapHandler) {
        this.limit = limit;
        this.gapHandler = gapHandler;
    }

    /** No limit, and a gap ends the subscription with an error. */
    public static Subscribe defaults() {
        return DEFAULTS;
    }

    /** Completes after this many messages. */
    public Subscribe limit(long messages) {
        if (messages < 0) {
            throw new IllegalArgumentException("The limit is " + messages + ". Make it zero or more.");
        }
        return new Subscribe(messages, gapHandler);
    }

    public long limit() {
        return limit;
    }

    /**
     * Carries on after a gap. The handler is called at the place among the messages where some may be missing. If it
     * throws, the subscription ends with that error.
     */
    public Subscribe onGap(Consumer<WeftException> handler) {
        return new Subscribe(limit, Objects.requireNonNull(handler));
    }

    public Optional<Consumer<WeftException>> gapHandler() {
        return Optional.ofNullable(gapHandler);
    }
}
