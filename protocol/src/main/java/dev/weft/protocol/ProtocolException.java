package dev.weft.protocol;

/** The other end broke the protocol. Its session is ended with this message. */
public final class ProtocolException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public ProtocolException(String message) {
        super(message);
    }
}
