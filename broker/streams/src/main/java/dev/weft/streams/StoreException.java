package dev.weft.streams;

/** A store cannot start. The message is one line: the cause, and then the remedy. */
public final class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    StoreException(String message, Throwable cause) {
        super(message, cause);
    }
}
