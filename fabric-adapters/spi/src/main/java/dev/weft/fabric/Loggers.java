package dev.weft.fabric;

import java.util.ResourceBundle;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Loggers for code that a broker's threads run. They write to the host's {@link System.Logger}s, which may block: on a
 * broker's threads through its {@link LogQueue}, and on any other directly.
 */
@Internal
public final class Loggers {
    private static final ThreadLocal<@Nullable LogQueue> QUEUE = new InheritableThreadLocal<>();

    private Loggers() {}

    public static System.Logger of(Class<?> owner) {
        return new Queued(System.getLogger(owner.getName()));
    }

    /** Starts a queue for {@link #through}. */
    public static LogQueue startQueue() {
        System.Logger host = System.getLogger(LogQueue.class.getName());
        return LogQueue.start(warning -> host.log(System.Logger.Level.WARNING, warning));
    }

    /** Runs a step. What it logs goes through the queue, and so does all that the threads which it makes will log. */
    public static <T> T through(LogQueue queue, Supplier<T> step) {
        LogQueue outer = QUEUE.get();
        QUEUE.set(queue);
        try {
            return step.get();
        } finally {
            QUEUE.set(outer);
        }
    }

    /** The interface's other methods call a message's supplier before they come here, so on the thread that owns its state. */
    private record Queued(System.Logger host) implements System.Logger {
        @Override
        public String getName() {
            return host.getName();
        }

        @Override
        public boolean isLoggable(Level level) {
            return host.isLoggable(level);
        }

        @Override
        public void log(
                Level level, @Nullable ResourceBundle bundle, @Nullable String text, @Nullable Throwable error) {
            write(level, () -> host.log(level, bundle, text, error));
        }

        @Override
        public void log(
                Level level, @Nullable ResourceBundle bundle, @Nullable String format, Object @Nullable ... values) {
            write(level, () -> host.log(level, bundle, format, values));
        }

        private void write(Level level, Runnable line) {
            LogQueue queue = QUEUE.get();
            if (queue == null || queue.isClosed()) {
                line.run();
            } else if (isLoggable(level)) {
                queue.add(line);
            }
        }
    }
}
