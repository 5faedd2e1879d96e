package dev.weft.fabric.aeron;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.LinkHandler;
import java.nio.file.attribute.UserPrincipal;
import org.jspecify.annotations.Nullable;

/** What differs between the two ends of a link: how it gets its shared memory, and when it may give it back. */
interface Attachment {
    /**
     * Takes the handshake as far as it can go now, and returns the data path once it is done.
     *
     * @throws FabricException if the link will not open
     */
    @Nullable
    Pipe open(long nowNs);

    /** How long the handshake can do without a poll. */
    long idleLimitNs(long nowNs);

    /** Who hears of the link. Asked once, when it has opened or, if the owner made it, failed. */
    @Nullable
    LinkHandler handler();

    /** Whether the other end has closed the link or died. */
    boolean pollForEnd();

    /** Tells the other end that this one is done, and returns whether {@link #release} is safe now. */
    boolean leave();

    /** Unmaps and closes everything. The data path must not be used again. */
    void release(long nowNs);

    Layout layout();

    String remote();

    /** Known at the end that accepts. */
    default @Nullable UserPrincipal user() {
        return null;
    }
}
