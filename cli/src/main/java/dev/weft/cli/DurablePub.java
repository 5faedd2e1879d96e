package dev.weft.cli;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.Ids;
import dev.weft.client.stream.Publish;
import dev.weft.client.stream.Streams;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** The options and the work of {@code weft pub --durable}. */
final class DurablePub {
    @Option(
            names = "--durable",
            description = "Wait until a stream has stored it, and end by writing 'acknowledged N' to standard error.")
    private boolean durable;

    @Option(
            names = "--id",
            paramLabel = "ID",
            description =
                    "With --durable: store it only once if this is run again. Lines get ID:1, ID:2 and so on. A stream knows an id for 10 minutes, or for its --id-window.")
    private @Nullable String id;

    @Mixin
    private PublishOptions options = new PublishOptions();

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "How long a message may wait. Default: 60s.")
    private Duration timeout = Duration.ofSeconds(60);

    private final AtomicLong acknowledged = new AtomicLong();
    private Publish publish = Publish.defaults();

    /** Returns whether it was asked for. A hook writes the count, so that it comes last, and after a signal too. */
    boolean begin(Map<String, String> headers, boolean lines) {
        if (id != null && !durable) {
            throw CommandException.usage("--id is for durable messages. Add --durable.");
        }
        if (options.areGiven() && !durable) {
            throw CommandException.usage(
                    "A delay, a time to live and a condition are for durable messages. Add --durable.");
        }
        if (options.isConditional() && lines) {
            throw CommandException.usage("A condition can hold for one message only. Leave out --lines.");
        }
        publish = options.publish();
        WeftException refusal = id == null ? null : Ids.refusalOf(id);
        if (refusal != null) {
            throw CommandException.usage("--id cannot be used. " + refusal.getMessage());
        }
        if (lines && headers.containsKey(Streams.ID)) {
            throw CommandException.usage("With one " + Streams.ID
                    + " for all lines, a stream would store only the first. Use --durable --id ID.");
        }
        Usage.notBoth(id != null && headers.containsKey(Streams.ID), "--id", "the header " + Streams.ID);
        if (durable) {
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(() -> System.err.println("acknowledged " + acknowledged.get())));
        }
        return durable;
    }

    WeftOptions adjust(WeftOptions client) {
        return client.withPublishTimeout(timeout).withFlushAtExit(!durable);
    }

    void publish(Streams streams, String subject, Flux<Payload> payloads, boolean lines) {
        String chosen = id;
        Flux<Payload> named = chosen == null
                ? payloads
                : payloads.index((index, payload) ->
                        payload.withHeader(Streams.ID, lines ? chosen + ":" + (index + 1) : chosen));
        // Reading the input blocks, which the thread that brings the acknowledgements must not.
        Flux<Long> stored = options.areGiven()
                ? named.subscribeOn(Schedulers.boundedElastic())
                        .flatMapSequential(payload -> streams.publish(subject, payload, publish))
                : streams.publishAll(subject, named);
        Long sequence = stored.doOnNext(_ -> acknowledged.incrementAndGet()).blockLast();
        if (options.isConditional()) {
            Terminal.write(sequence + "\n");
        }
    }
}
