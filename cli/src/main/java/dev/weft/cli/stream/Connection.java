package dev.weft.cli.stream;

import dev.weft.cli.ClientOptions;
import dev.weft.cli.Notices;
import dev.weft.cli.TimeConverter;
import dev.weft.client.Weft;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.Text;
import java.time.Duration;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.publisher.Mono;

/** The options of the commands that ask one thing of the streams, and end. */
public final class Connection {
    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "How long to wait for a stream that is unavailable. Default: 10s.")
    private Duration timeout = Duration.ofSeconds(10);

    @Mixin
    private ClientOptions client = new ClientOptions();

    public Weft open() {
        return Weft.connect(client.options().withPublishTimeout(timeout).withReconnectLimit(timeout));
    }

    public <T> T ask(Function<Streams, Mono<T>> question) {
        try (Weft weft = open()) {
            return question.apply(weft.streams()).blockOptional().orElseThrow();
        }
    }

    /** Makes a stream, which people know by this title, and says where it is. */
    public void add(StreamSpec spec, String title) {
        order(streams -> streams.add(spec)
                .map(info -> "The " + title + (info.trouble().isEmpty() ? " is ready" : " exists") + " on the broker "
                        + Text.quoted(info.broker()) + (". " + info.trouble()).strip()));
    }

    /** Says on standard error what was done. */
    public void order(Function<Streams, Mono<String>> order) {
        Notices.print(ask(order));
    }
}
