package dev.weft.protocol.stream;

/** What any store can be asked about the streams of the mesh. */
public sealed interface MeshRequest {
    /** On {@link StreamSubjects#ADD}. It gets {@link Reply.Done} with the stream's id. */
    @Tag(64)
    record Add(StreamConfig config, boolean restores) implements MeshRequest {}

    /** Likewise. */
    @Tag(65)
    record Forget() implements MeshRequest {}

    /** Likewise, and it gets {@link Reply.Names}. An empty keeper leaves the choice open. */
    @Tag(66)
    record Resolve(String keeper) implements MeshRequest {}

    /**
     * On {@link StreamSubjects#FIND}. It is refused unless the stream exists, which tells a mistake from an outage.
     *
     * @param sinceMs how long ago a store first answered this client
     */
    @Tag(67)
    record Find(By by, String value, long sinceMs) implements MeshRequest {}

    /** On {@link StreamSubjects#LIST}, a call for many replies. It gets {@link Reply.Facts} without figures for each stream. */
    @Tag(68)
    record ListStreams() implements MeshRequest {}

    enum By {
        NOTHING,
        NAME,
        SUBJECT,
        /** A subject that a stream is known to capture. That one counts as away until a store knows that it is gone. */
        CAPTURED_SUBJECT
    }
}
