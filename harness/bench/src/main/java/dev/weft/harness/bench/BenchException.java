package dev.weft.harness.bench;

import dev.weft.harness.process.HarnessException;

/** A measurement could not be made, or its result cannot be trusted. The message is one line. */
public final class BenchException extends HarnessException {
    private static final long serialVersionUID = 1L;

    public BenchException(String message) {
        super(message);
    }

    public BenchException(String message, Throwable cause) {
        super(message, cause);
    }
}
