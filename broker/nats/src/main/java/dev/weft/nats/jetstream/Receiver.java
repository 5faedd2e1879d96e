package dev.weft.nats.jetstream;

import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;
import org.jspecify.annotations.Nullable;

/** One subscription of a client. */
public interface Receiver {
    /** Its subject or pattern, as Weft writes that. */
    byte[] pattern();

    /** Empty if it is in no queue group. */
    byte[] queue();

    /** Whether the client still wants its messages. */
    boolean isOpen();

    /** The subject is as NATS writes it. Returns the length of the headers and payload as they were written. */
    int deliver(Bytes subject, @Nullable Bytes reply, Slice message);

    /** That of its client. */
    JetStream jetStream();
}
