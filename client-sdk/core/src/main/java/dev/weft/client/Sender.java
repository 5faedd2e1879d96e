package dev.weft.client;

import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Publishes to one subject without copying or allocating: claim a buffer, write the message into it, and commit. On a direct
 * lane the buffer is the memory that subscribers read. It is for one thread at a time.
 *
 * <pre>{@code
 * Sender ticks = weft.sender("ticks");
 * ticks.claim(Long.BYTES).putLong(0, price);
 * ticks.commit();
 * }</pre>
 *
 * <p>Messages have no headers, and keep their order with the client's others to the subject. Those may wait while a claim is
 * open, so keep it short.
 */
public interface Sender {
    /**
     * Returns a buffer of exactly this length, or null while the subject is held back. Its content is undefined, and it is good
     * until the commit or abort.
     *
     * @throws WeftException if the message is too large, or the client is closed
     * @throws IllegalStateException if the last claim is still open
     */
    @Nullable
    MutableDirectBuffer tryClaim(int length);

    /**
     * Like {@link #tryClaim}, but waits. It fails with {@code HELD} at the {@linkplain WeftOptions#withPublishTimeout publish
     * timeout}. An inline handler cannot wait: it gets new arrays until 4 MiB of those wait, and then fails at once.
     */
    MutableDirectBuffer claim(int length);

    /**
     * Sends the claimed message. {@link Weft#flush} waits for it.
     *
     * @throws WeftException if the client was closed meanwhile
     */
    void commit();

    /**
     * Like {@link #commit}, but lets the message wait up to a millisecond to share a write with the next, which is much faster. If
     * a claim is open by then, it waits for the end of that.
     */
    void commitLater();

    /** Gives the claim up, if there is one. */
    void abort();
}
