package dev.weft.spring.internal;

/** A listener or a client is declared wrongly. The message has the method's name, the cause and the remedy. */
final class DeclarationException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    DeclarationException(String message, Throwable cause) {
        super(message, cause);
    }
}
