package dev.weft.client;

import dev.weft.fabric.Internal;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Terms;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The options of a subscription. Each method that takes a value returns a changed copy, and refuses one that cannot work
 * with an {@link IllegalArgumentException}.
 */
public final class Subscribe {
    private static final Subscribe DEFAULTS = new Subscribe(new Values());

    private final Values values;

    /** Changed only before it is put in the final field. */
    private static final class Values {
        long limit = Long.MAX_VALUE;

        @Nullable
        Consumer<WeftException> gapHandler;

        @Nullable
        LongConsumer dropHandler;

        @Nullable
        String group;

        boolean keyed;
        Overflow overflow = Overflow.HOLD;
        int bufferMessages = 65_536;
        int bufferBytes = 8 * 1024 * 1024;

        Values copy() {
            var copy = new Values();
            copy.limit = limit;
            copy.gapHandler = gapHandler;
            copy.dropHandler = dropHandler;
            copy.group = group;
            copy.keyed = keyed;
            copy.overflow = overflow;
            copy.bufferMessages = bufferMessages;
            copy.bufferBytes = bufferBytes;
            return copy;
        }
    }

    private Subscribe(Values values) {
        this.values = values;
    }

    /** Every message, with no limit; a slow subscriber slows its publishers, and a gap ends it with an error. */
    public static Subscribe defaults() {
        return DEFAULTS;
    }

    /**
     * Shares the messages with all who subscribe to the same pattern under this name, on any host. Each goes to one member
     * that is ready for it.
     *
     * @param name up to 64 bytes
     */
    public static Subscribe group(String name) {
        Identity.requireName(name);
        return DEFAULTS.with(copy -> copy.group = name);
    }

    @Internal
    public Optional<String> groupName() {
        return Optional.ofNullable(values.group);
    }

    /**
     * In a group, sends messages with the same {@linkplain Payload#withKey key} to the same member, in order. A message
     * with no key goes by its subject. Members with and without this option form two groups.
     */
    public Subscribe byKey() {
        if (values.group == null) {
            throw new IllegalArgumentException(
                    "Only a group shares messages by key. Begin with Subscribe.group(name).");
        }
        return with(copy -> copy.keyed = true);
    }

    @Internal
    public boolean isByKey() {
        return values.keyed;
    }

    /** Completes after this many messages. */
    public Subscribe limit(long messages) {
        if (messages < 0) {
            throw new IllegalArgumentException("The limit is " + messages + ". Make it zero or more.");
        }
        return with(copy -> copy.limit = messages);
    }

    @Internal
    public long limit() {
        return values.limit;
    }

    /** What happens when the subscriber is slow. The default is {@code HOLD}, which is also the only policy of a group. */
    public Subscribe overflow(Overflow policy) {
        if (Objects.requireNonNull(policy) != Overflow.HOLD && values.group != null) {
            throw new IllegalArgumentException("A group drops nothing. Leave out the group or the overflow policy.");
        }
        return with(copy -> copy.overflow = policy);
    }

    @Internal
    public Overflow overflow() {
        return values.overflow;
    }

    /**
     * How much may wait in the broker under a policy other than {@code HOLD}. The default is 65,536 messages and 8 MiB. A
     * message counts as its payload, headers and subject and about 150 bytes, and one may wait whatever its size.
     */
    public Subscribe buffer(int messages, int bytes) {
        if (messages < 1 || bytes < 1 || bytes > Terms.MAX_BUFFER_BYTES) {
            throw new IllegalArgumentException("The buffer is " + messages + " messages and " + bytes
                    + " bytes. Make both positive, and the bytes 1 GiB at most.");
        }
        return with(copy -> {
            copy.bufferMessages = messages;
            copy.bufferBytes = bytes;
        });
    }

    @Internal
    public int bufferMessages() {
        return values.bufferMessages;
    }

    @Internal
    public int bufferBytes() {
        return values.bufferBytes;
    }

    /**
     * Carries on after a gap, such as a reconnection. The handler is called at the place among the messages where some may
     * be missing. If it throws, the subscription ends with that error.
     */
    public Subscribe onGap(Consumer<WeftException> handler) {
        return with(copy -> copy.gapHandler = Objects.requireNonNull(handler));
    }

    @Internal
    public Optional<Consumer<WeftException>> gapHandler() {
        return Optional.ofNullable(values.gapHandler);
    }

    /** Tells how many messages the overflow policy has dropped, ahead of the next message. */
    public Subscribe onDrop(LongConsumer handler) {
        return with(copy -> copy.dropHandler = Objects.requireNonNull(handler));
    }

    @Internal
    public Optional<LongConsumer> dropHandler() {
        return Optional.ofNullable(values.dropHandler);
    }

    private Subscribe with(Consumer<Values> change) {
        Values copy = values.copy();
        change.accept(copy);
        return new Subscribe(copy);
    }
}
