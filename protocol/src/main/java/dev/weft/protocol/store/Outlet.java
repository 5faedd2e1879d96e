package dev.weft.protocol.store;

import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Publishes what a store has stored, so that no stream captures it again. It is for the broker's thread alone. */
public interface Outlet {
    /** Whether no subscriber of the subject holds its publishers now. */
    boolean mayPublish(byte[] subject);

    /** Returns false if it is held. The key is asked for only if somebody wants the message. */
    boolean tryPublish(byte[] subject, Slice message, Supplier<@Nullable Bytes> key);

    /** Acts once, when something that was held may have become free. */
    void whenFreer(Runnable action);

    /** Tells the subscribers of a subject that they have missed messages. */
    void reportGap(byte[] subject);

    /** Tells all that it has ever fed. */
    void reportGapToAll();
}
