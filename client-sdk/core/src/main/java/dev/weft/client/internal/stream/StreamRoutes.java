package dev.weft.client.internal.stream;

/** Which streams capture which subjects, as far as the client has been told. Safe from any thread. */
public interface StreamRoutes {
    /** Another object whenever an answer may have changed. */
    Object version();

    /** The id of the patterns that capture the subject; or zero if none is known to, or the client may not publish to it. It takes the client's lock. */
    long streamOf(byte[] subject);
}
