package dev.weft.server;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class LogLinesTest {
    private static final String TIME = "1970-01-01T00:00:00.000Z ";

    @Test
    void wordsStayAsTheyAreAndNoTextBeginsALine() {
        assertThat(format(Level.INFO, "'already paid' is already there\nINFO forged", null))
                .isEqualTo(TIME + "INFO 'already paid' is already there\\u000aINFO forged\n");
    }

    @Test
    void aWarningNamesItsPartitionAndCause() {
        var error = new IllegalStateException("outer", new ArithmeticException("inner"));
        LogLines.within(
                "shop",
                () -> assertThat(format(Level.WARN, "Odd.", error))
                        .isEqualTo(TIME + "WARNING [shop] Odd. (java.lang.ArithmeticException: inner)\n"));
    }

    @Test
    void anErrorHasItsStackAndThatIsAllIndented() {
        var error = new IllegalStateException("outer\nforged", new ArithmeticException("inner"));

        assertThat(format(Level.ERROR, "Broken.", error).lines().skip(1))
                .allMatch(line -> line.startsWith("\t"))
                .contains("\tCaused by: java.lang.ArithmeticException: inner")
                .anyMatch(line -> line.contains("at dev.weft.server.LogLinesTest."));
    }

    private static String format(Level level, String text, Throwable error) {
        var event = new LoggingEvent("", new LoggerContext().getLogger("a"), level, text, error, null);
        event.setInstant(Instant.EPOCH);
        return LogLines.of(event);
    }
}
