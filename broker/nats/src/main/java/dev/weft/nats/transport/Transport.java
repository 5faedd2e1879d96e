package dev.weft.nats.transport;

import dev.weft.fabric.Certified;
import org.jspecify.annotations.Nullable;

/** One client's byte stream, for the broker's thread. It never waits, and runs its listener when it is worth another call. */
public interface Transport {
    /** Returns how much it has read, or -1 once the client has closed or the stream has failed. */
    int read(byte[] into, int offset, int length);

    /** Returns how much it has taken, or -1 once the stream has failed. */
    int write(byte[] from, int offset, int length);

    /** Says what the listener is to hear of. */
    void await(boolean input, boolean room);

    /** Ends the way out behind what was written. The client can still send. */
    void endOutput();

    void close();

    /** Who the client's certificate says that it is, once it has sent something. */
    default @Nullable Certified certified() {
        return null;
    }
}
