package dev.weft.fabric.aeron;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Puts failures into words. */
final class Problems {
    private Problems() {}

    /** The cause in one printable line. Some exceptions carry only a file's name. */
    static String describe(Throwable e) {
        String text = Text.printable(
                Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName()));
        if (e instanceof AccessDeniedException) {
            return "Permission denied for " + text;
        }
        if (e instanceof FileAlreadyExistsException) {
            return text + " is in the way";
        }
        return e instanceof NoSuchFileException ? text + " is missing" : text;
    }

    static FabricException strangePeer(Layout layout) {
        return new FabricException(
                "The other end at " + layout + " speaks another protocol. Use one version of Weft at both ends.");
    }

    static void log(String what, Throwable e) {
        warn(what + ": " + describe(e));
    }

    static void warn(String text) {
        Loggers.of(Problems.class).log(System.Logger.Level.WARNING, text);
    }
}
