package dev.weft.cli.bench;

/** A measurement could not be made, or its result cannot be trusted. The message is one line. */
public final class BenchException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BenchException(String message) {
        super(message);
    }

    public BenchException(String message, Throwable cause) {
        super(message, cause);
    }
}
