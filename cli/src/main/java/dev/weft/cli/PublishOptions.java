package dev.weft.cli;

import dev.weft.client.stream.Publish;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The delay, time to live and conditions of {@code weft pub --durable}. */
final class PublishOptions {
    @Option(
            names = "--delay",
            paramLabel = "TIME",
            converter = TimeConverter.Lasting.class,
            description = "With --durable: store it now, and let it enter the stream after this time.")
    private @Nullable Duration delay;

    @Option(
            names = "--ttl",
            paramLabel = "TIME",
            converter = TimeConverter.Lasting.class,
            description = "With --durable: drop it so long after it has entered the stream.")
    private @Nullable Duration ttl;

    @Option(
            names = "--if-last-sequence",
            paramLabel = "N",
            description =
                    "With --durable: store it only if this is the stream's last number, or 0 for none. Writes the new number.")
    private @Nullable Long last;

    @Option(
            names = "--if-last-of-subject",
            paramLabel = "N",
            description = "Likewise, for the newest message of its subject.")
    private @Nullable Long lastOfSubject;

    boolean isConditional() {
        return last != null || lastOfSubject != null;
    }

    boolean areGiven() {
        return isConditional() || delay != null || ttl != null;
    }

    Publish publish() {
        return Usage.checked(() -> {
            Publish options = Publish.defaults();
            options = delay == null ? options : options.delay(delay);
            options = ttl == null ? options : options.ttl(ttl);
            options = last == null ? options : options.ifLastSequence(last);
            return lastOfSubject == null ? options : options.ifLastOfSubject(lastOfSubject);
        });
    }
}
