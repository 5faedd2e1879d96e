package dev.weft.fabric.openmx.internal.engine;

import org.agrona.concurrent.UnsafeBuffer;

/** The memory of a large message, at either end. The engine uses it until it is done or its partner has ended. */
public interface Transfer {
    /** All of what is offered, or all the room for what is pulled. */
    UnsafeBuffer bytes();

    /** The puller has this many bytes, which may be fewer than were offered. */
    void onTransferred(long length);
}
