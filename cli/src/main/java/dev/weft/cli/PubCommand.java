package dev.weft.cli;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.protocol.Subjects;
import java.io.File;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@Command(name = "pub", description = "Publish BODY, a file or standard input, as one message or one a line.")
final class PubCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "SUBJECT", description = "Like orders.eu.")
    private String subject = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "BODY", description = "Put -- before one that begins with -.")
    private @Nullable String body;

    @Option(names = "--file", paramLabel = "FILE", description = "Read this file instead of standard input.")
    private @Nullable File file;

    @Option(names = "--lines", description = "Send each line as a message, without its LF.")
    private boolean lines;

    @Mixin
    private HeaderOptions headerOptions = new HeaderOptions();

    @Option(
            names = "--key",
            paramLabel = "KEY",
            description = "Set the header by which a keyed group or consumer keeps order.")
    private @Nullable String key;

    @Option(
            names = "--reconnect-limit",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "Fail when the broker has been gone this long. Default: 10s.")
    private Duration reconnectLimit = Duration.ofSeconds(10);

    @Mixin
    private DurablePub durable = new DurablePub();

    @Mixin
    private ClientOptions client = new ClientOptions();

    @Override
    public void run() {
        Usage.checked(() -> Subjects.requireSubject(subject));
        Map<String, String> headers = headers();
        boolean isDurable = durable.begin(headers, lines);
        Input input = Input.open(body, file);
        try (Weft weft = Weft.connect(durable.adjust(client.options()).withReconnectLimit(reconnectLimit))) {
            if (isDurable) {
                Flux<byte[]> bodies =
                        lines ? input.lines(weft.maxMessageBytes()) : Flux.just(input.whole(weft.maxMessageBytes()));
                durable.publish(
                        weft.streams(),
                        subject,
                        bodies.map(each -> Payload.of(each).withHeaders(headers)),
                        lines);
            } else if (lines) {
                publishEach(weft, input.lines(weft.maxMessageBytes()), headers).block();
            } else {
                weft.publish(
                                subject,
                                Payload.of(input.whole(weft.maxMessageBytes())).withHeaders(headers))
                        .block();
            }
        }
    }

    private Map<String, String> headers() {
        Map<String, String> headers = headerOptions.headers();
        String chosen = key;
        if (chosen == null) {
            return headers;
        }
        Usage.notBoth(headers.containsKey(Payload.KEY), "--key", "the header " + Payload.KEY);
        return Usage.checked(() -> Payload.of("").withHeaders(headers).withKey(chosen))
                .headers();
    }

    private Mono<Void> publishEach(Weft weft, Flux<byte[]> bodies, Map<String, String> headers) {
        return headers.isEmpty()
                ? weft.publish(subject, bodies)
                : weft.publishAll(subject, bodies.map(line -> Payload.of(line).withHeaders(headers)));
    }
}
