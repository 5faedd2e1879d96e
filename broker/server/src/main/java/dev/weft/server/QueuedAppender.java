package dev.weft.server;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import dev.weft.fabric.LogQueue;
import java.time.Instant;

/** Writes to standard error, and blocks nobody. Logback's AsyncAppender would either block, or drop lines without a word. */
final class QueuedAppender extends UnsynchronizedAppenderBase<ILoggingEvent> {
    private final LogQueue queue =
            LogQueue.start(warning -> System.err.print(LogLines.line(Instant.now(), Level.WARN, warning)));

    @Override
    protected void append(ILoggingEvent event) {
        String text = LogLines.of(event);
        queue.add(() -> System.err.print(text));
    }

    @Override
    public void stop() {
        super.stop();
        queue.close();
    }
}
