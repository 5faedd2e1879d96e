package dev.weft.nats.jetstream;

import dev.weft.protocol.stream.Slice;
import java.util.List;

/** The connection that a {@link JetStream} serves. Reply subjects are as the client wrote them, and messages have Weft's headers. */
public interface Host {
    /** To the client's own subscriptions, or else published in its name. */
    void answer(byte[] reply, Slice message);

    /** Says that nobody serves the subject of a request. */
    void tellUnheard(byte[] subject, byte[] reply);

    /** Says that the client may not publish to this subject. */
    void deny(byte[] subject);

    /** Its subscriptions that get this reply subject. */
    List<? extends Receiver> receiversOf(byte[] reply);

    /** Whether its socket has taken nearly all that it was given. */
    boolean hasRoom();

    /** Closes it, so that the client knows to have missed messages. */
    void onGap(String detail);

    void warn(String line);

    /** Has it polled soon. */
    void wake();
}
