package dev.weft.server;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.StackTraceElementProxy;
import ch.qos.logback.classic.spi.ThrowableProxy;
import dev.weft.fabric.Text;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;

/** Lays out the log: one line an event, and the stack after an error. Escapes keep anyone's text from forging a line. */
final class LogLines {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);

    /** A broker's threads inherit this from the thread that starts it. */
    private static final ThreadLocal<String> PARTITION = new InheritableThreadLocal<>();

    private LogLines() {}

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

    /** Call it on the thread that logs the event. */
    static String of(ILoggingEvent event) {
        String partition = PARTITION.get();
        String text = (partition == null || partition.equals(NamedBroker.MAIN) ? "" : "[" + partition + "] ")
                + event.getFormattedMessage();
        if (!(event.getThrowableProxy() instanceof ThrowableProxy thrown)) {
            return line(event.getInstant(), event.getLevel(), text);
        }
        return line(event.getInstant(), event.getLevel(), text + " (" + rootCause(thrown.getThrowable()) + ")")
                + (event.getLevel().equals(Level.ERROR) ? stack(thrown) : "");
    }

    static String line(Instant time, Level level, String text) {
        String word = level.equals(Level.ERROR) ? "SEVERE" : level.equals(Level.WARN) ? "WARNING" : level.toString();
        return TIME.format(time) + " " + word + " " + Text.printable(text) + "\n";
    }

    private static String stack(IThrowableProxy thrown) {
        var lines = new StringBuilder();
        for (IThrowableProxy each = thrown; each != null; each = each.getCause()) {
            lines.append(lines.isEmpty() ? "\t" : "\tCaused by: ")
                    .append(Text.printable(each.getClassName() + ": " + each.getMessage()))
                    .append('\n');
            for (StackTraceElementProxy frame : each.getStackTraceElementProxyArray()) {
                lines.append('\t').append(frame).append('\n');
            }
        }
        return lines.toString();
    }
}
