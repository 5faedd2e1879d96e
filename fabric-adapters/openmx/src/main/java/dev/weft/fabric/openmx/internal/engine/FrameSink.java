package dev.weft.fabric.openmx.internal.engine;

import org.agrona.concurrent.UnsafeBuffer;

/** Where frames leave. It pads short ones, and may lose any. */
public interface FrameSink {
    /** Whether this many frames, at most 32, can be taken now. */
    boolean hasRoom(int frames);

    /**
     * Takes a frame for which there is room.
     *
     * @param header copied at once, from its beginning
     * @param payload left unchanged by the caller until {@link #flush}
     */
    void send(UnsafeBuffer header, int headerLength, UnsafeBuffer payload, int offset, int length);

    /** Sends what was taken, and lets go of the payloads. */
    void flush();
}
