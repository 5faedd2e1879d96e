package dev.weft.spring.internal;

import org.jspecify.annotations.Nullable;

/** A listener, client or stream is declared wrongly. The message has its name, the cause and the remedy. */
public final class DeclarationException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    public DeclarationException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
