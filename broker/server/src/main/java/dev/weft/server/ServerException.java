package dev.weft.server;

import dev.weft.fabric.Text;
import org.jspecify.annotations.Nullable;

/** The broker could not start, or failed. The message is one line for a user: the cause, then the remedy. */
public final class ServerException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean badSetting;

    private ServerException(String message, boolean badSetting, @Nullable Throwable cause) {
        super(Text.printable(message), cause);
        this.badSetting = badSetting;
    }

    static ServerException badSetting(String message) {
        return new ServerException(message, true, null);
    }

    static ServerException failure(String message, @Nullable Throwable cause) {
        return new ServerException(message, false, cause);
    }

    /** Whether the settings are wrong in themselves, so that they would fail on any machine. */
    public boolean isBadSetting() {
        return badSetting;
    }
}
