package dev.weft.protocol;

/** The other end broke the protocol. Its session is ended with this message. */
public final class ProtocolException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public ProtocolException(String message) {
        super(message);
    }

    static ProtocolException unexpected(String record) {
        return new ProtocolException("a " + record + " record is out of place");
    }

    /**
     * For code that only decodes. Agrona and SBE report a length or an enum's value that is out of range with exceptions that anywhere else
     * would mean a bug.
     */
    static RuntimeException ofDecoding(RuntimeException e) {
        return e instanceof IndexOutOfBoundsException || e instanceof IllegalArgumentException
                ? new ProtocolException(String.valueOf(e.getMessage()))
                : e;
    }
}
