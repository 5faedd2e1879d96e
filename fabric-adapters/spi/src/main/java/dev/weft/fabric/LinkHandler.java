package dev.weft.fabric;

import org.agrona.DirectBuffer;

/**
 * Hears what happens on one link, only ever from inside {@link Fabric#poll}. A handler may offer to, flush and close
 * any link. It does not throw.
 */
public interface LinkHandler {
    /** The link takes frames from now on. Comes first, and at most once, at both ends. */
    void onOpen(Link link);

    /** A whole frame. The buffer is good only until the call returns. */
    void onFrame(DirectBuffer buffer, int offset, int length);

    /**
     * The link could not be opened, the other end closed it or died, or the path failed. Comes last, and at most once.
     * The link has released its resources.
     *
     * @param reason one line for a user; if the link never opened, it ends with the remedy
     */
    void onClosed(String reason);
}
