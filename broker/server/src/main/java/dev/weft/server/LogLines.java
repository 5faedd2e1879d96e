package dev.weft.server;

import dev.weft.fabric.Text;
import java.time.ZoneOffset;
import java.util.logging.ConsoleHandler;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Writes the log of the process to standard error, one line an event. */
public final class LogLines extends Formatter {
    /** The log manager holds loggers weakly, and would forget the level of one that nobody else holds. */
    private static final Logger WEFT = Logger.getLogger("dev.weft");

    /** A broker's thread inherits this from the thread that starts it. */
    private static final ThreadLocal<String> PARTITION = new InheritableThreadLocal<>();

    private LogLines() {}

    /** Logs Weft's events from the given level, and only the warnings and errors of libraries. */
    public static void install(Level level) {
        System.setProperty("reactor.logging.fallback", "JDK");
        LogManager.getLogManager().reset();
        Logger root = Logger.getLogger("");
        root.setLevel(Level.WARNING);
        var handler = new ConsoleHandler();
        handler.setFormatter(new LogLines());
        handler.setLevel(Level.ALL);
        root.addHandler(handler);
        WEFT.setLevel(level);
    }

    /**
     * Makes text fit for one line of the log. Scripts wait for the word "ready", which the system's own messages, such
     * as "Address already in use", would give them too.
     */
    static String line(String text) {
        return Text.printable(text.replace("already ", "").strip());
    }

    /** Puts a partition's name before all that the step logs, or the threads that it starts. */
    static void within(String partition, Runnable step) {
        PARTITION.set(partition);
        try {
            step.run();
        } finally {
            PARTITION.remove();
        }
    }

    static Throwable rootCause(Throwable error) {
        Throwable cause = error;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        return cause;
    }

    @Override
    public String format(LogRecord event) {
        String partition = PARTITION.get();
        String text = (partition == null || partition.equals(NamedBroker.MAIN) ? "" : "[" + partition + "] ")
                + formatMessage(event);
        if (event.getThrown() != null) {
            text += " (" + rootCause(event.getThrown()) + ")";
        }
        return "%tFT%<tT.%<tLZ".formatted(event.getInstant().atOffset(ZoneOffset.UTC)) + " " + event.getLevel() + " "
                + line(text) + "\n";
    }
}
