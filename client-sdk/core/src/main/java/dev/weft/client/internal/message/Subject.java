package dev.weft.client.internal.message;

import dev.weft.client.internal.flow.Flow;
import dev.weft.protocol.stream.StreamSubjects;
import org.jspecify.annotations.Nullable;

/** A subject that this client sends to, checked and encoded once, with what has been worked out about it. That needs the client's lock. */
public final class Subject {
    /** That of the messages of a call that go to one client. */
    static final Subject NONE = new Subject("", new byte[0]);

    public final String name;
    public final byte[] bytes;
    public final boolean isReserved;
    public final Flow flow;

    /** The rules that were found to permit it. */
    public @Nullable Object permittedBy;

    /** The state of the streams' patterns by which it was found to be captured or not. */
    public @Nullable Object capturedAsOf;

    public boolean isCaptured;

    /** The stretch between checkpoints in which it was last noted as sent with no copy. */
    public long unkeptIn;

    Subject(String name, byte[] bytes) {
        this.name = name;
        this.bytes = bytes;
        isReserved = bytes.length > 0 && StreamSubjects.isReserved(bytes, bytes.length);
        flow = new Flow(bytes);
    }
}
