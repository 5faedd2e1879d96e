package dev.weft.spring.internal;

/** A listener, client or stream is declared wrongly. The message has its name, the cause and the remedy. */
final class DeclarationException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    DeclarationException(String message, Throwable cause) {
        super(message, cause);
    }
}
