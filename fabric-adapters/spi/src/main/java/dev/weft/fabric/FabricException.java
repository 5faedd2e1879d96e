package dev.weft.fabric;

import org.jspecify.annotations.Nullable;

/** A fabric cannot do what was asked. The message is one line for a user: the cause, then the remedy. */
public final class FabricException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** With no cause. */
    public FabricException(String message) {
        super(message);
    }

    /** With the failure behind it, if there is one. */
    public FabricException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
