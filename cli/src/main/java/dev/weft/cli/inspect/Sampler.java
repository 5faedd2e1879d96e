package dev.weft.cli.inspect;

import dev.weft.broker.report.Report;
import dev.weft.cli.CommandException;
import dev.weft.client.ConnectionEvent;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Makes frames of one report after another, and never compares two that may be of different brokers. */
final class Sampler {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Weft weft;
    private volatile @Nullable ConnectionEvent connection;
    private @Nullable ConnectionEvent connectionOfLast;
    private @Nullable Report last;

    Sampler(Weft weft) {
        this.weft = weft;
        connection = weft.events().blockFirst();
        weft.events().subscribe(event -> connection = event, _ -> {});
    }

    /** Throws if there is no report. */
    @SuppressWarnings("ReferenceEquality") // the event of a second connection to the same broker is equal
    Frame first() {
        ConnectionEvent asked = connection;
        Report report = Reports.ask(weft, PATIENCE);
        boolean same = last != null && connection == connectionOfLast && Rates.follows(last, report);
        var frame = new Frame.Seen(now(), report, same ? last : null);
        last = report;
        connectionOfLast = asked;
        return frame;
    }

    /** Says why there is no report, if there is none. */
    Frame next() {
        ConnectionEvent event = connection;
        if (event != null && event.type() == ConnectionEvent.Type.DISCONNECTED) {
            return new Frame.Missing(now(), event.detail());
        }
        try {
            return first();
        } catch (WeftException | CommandException e) {
            return new Frame.Missing(now(), String.valueOf(e.getMessage()));
        }
    }

    private static Instant now() {
        return Instant.now().truncatedTo(ChronoUnit.MILLIS);
    }
}
