package dev.weft.client;

import dev.weft.fabric.Internal;
import org.agrona.DirectBuffer;

/** A message where it lies. The view and its buffer are good only until the handler returns. */
public interface View {
    /** The one that it was published to. */
    String subject();

    /** The payload is the whole buffer. Others may read the same memory. */
    DirectBuffer payload();

    /** A message that is safe to keep, with the headers. This allocates. */
    Message copy();

    /** Whether it is the copy of a request that an SDK client has sent. */
    @Internal
    default boolean isRequest() {
        return false;
    }
}
