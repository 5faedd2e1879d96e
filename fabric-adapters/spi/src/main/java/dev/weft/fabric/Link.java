package dev.weft.fabric;

import java.nio.file.attribute.UserPrincipal;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A reliable, ordered, non-blocking, two-way path for frames. It obeys its {@link Fabric}'s threading rule, and none of
 * its methods calls a {@link LinkHandler}.
 */
public interface Link {
    /** The longest frame, on every fabric, so that a frame built for one link can be sent again on another. */
    int MAX_FRAME_LENGTH = 16 * 1024;

    /**
     * Copies a frame into the link. It may stay there until {@link #flush}.
     *
     * <p>After a refusal the fabric does not sleep through the moment when there is room again, provided that {@link
     * Fabric#prepareToSleep} is called after the refusal.
     *
     * @param length from 1 to {@link #MAX_FRAME_LENGTH}
     * @return false if the link is full, not yet open, or closed; nothing was taken then
     * @throws IllegalArgumentException if the length is out of range
     */
    boolean offer(DirectBuffer buffer, int offset, int length);

    /** Sends what was offered and wakes the other end. Whatever cannot leave now leaves during later polls. */
    void flush();

    /**
     * Ends the link; closing twice is harmless. The handler hears nothing more, not even {@code onClosed}. While the
     * fabric is still polled, the other end gets the frames that were taken, and then {@code onClosed}.
     */
    void close();

    /** Those of the link's fabric. */
    Capabilities capabilities();

    /** The other end, for people to read. */
    String remote();

    /** Who the other end has proved to be, once the link is open. Null on a link without TLS. */
    @Internal
    default @Nullable Certified certified() {
        return null;
    }

    /** Whether a client that has dialled it should change to a new link, since this one rests on a certificate that is going out of use. */
    @Internal
    default boolean isOutdated() {
        return false;
    }

    /** What the two ends can share with others on their host, if the fabric has that. */
    @Internal
    default @Nullable Commons commons() {
        return null;
    }

    /** The Unix user who opened this accepted link, as the kernel has it. Null on a link that may leave the host. */
    default @Nullable UserPrincipal user() {
        return null;
    }

    /** For reports, so it may allocate. */
    default LinkFigures figures() {
        return LinkFigures.UNKNOWN;
    }
}
