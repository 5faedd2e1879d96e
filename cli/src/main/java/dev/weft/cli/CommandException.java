package dev.weft.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;

/** Ends a command with one line for the user, which gives the cause and then the remedy. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int exitStatus;

    private CommandException(String message, int exitStatus, @Nullable Throwable cause) {
        super(message, cause);
        this.exitStatus = exitStatus;
    }

    /** Exit status 1. */
    public static CommandException failure(String message) {
        return new CommandException(message, ExitCode.SOFTWARE, null);
    }

    /** Exit status 1. */
    public static CommandException failure(String message, Throwable cause) {
        return new CommandException(message, ExitCode.SOFTWARE, cause);
    }

    /** Exit status 2. */
    public static CommandException usage(String message) {
        return new CommandException(message, ExitCode.USAGE, null);
    }

    int exitStatus() {
        return exitStatus;
    }
}
