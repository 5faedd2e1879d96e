package dev.weft.cli;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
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

@Command(name = "request", description = "Send BODY, a file or standard input to one responder, and write its reply.")
final class RequestCommand implements Runnable {
    /** For the broker to take a cancellation. */
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);

    @Parameters(index = "0", paramLabel = "SUBJECT", description = "Like prices.eu.")
    private String subject = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "BODY", description = "Put -- before one that begins with -.")
    private @Nullable String body;

    @Option(names = "--file", paramLabel = "FILE", description = "Read this file instead of standard input.")
    private @Nullable File file;

    @Mixin
    private HeaderOptions headerOptions = new HeaderOptions();

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "How long to wait for the reply, or for a responder to take on a stream. Default: 10s.")
    private Duration timeout = Duration.ofSeconds(10);

    @Option(names = "--stream", description = "Write every reply, until the responder ends.")
    private boolean stream;

    @Option(names = "--count", paramLabel = "N", description = "End a stream after this many replies.")
    private @Nullable Long count;

    @Mixin
    private OutputOptions output = new OutputOptions();

    @Mixin
    private ClientOptions client = new ClientOptions();

    @Override
    public void run() {
        Usage.checked(() -> Subjects.requireSubject(subject));
        if (count != null && !stream) {
            throw CommandException.usage("Only a stream has several replies. Add --stream to --count.");
        }
        long limit = Usage.count(count);
        BodyFormat format = output.format();
        Map<String, String> headers = headerOptions.headers();
        Input input = Input.open(body, file);
        Weft weft = Weft.connect(client.options().withRequestTimeout(timeout).withCloseTimeout(CLOSE_TIMEOUT));
        try (var printer = new Printer<Message>(format::render, format.endsWithNewline(), false)) {
            Payload request = Payload.of(input.whole(weft.maxMessageBytes())).withHeaders(headers);
            Flux<Message> replies = stream
                    ? weft.requestStream(subject, request).take(limit)
                    : weft.request(subject, request).flux();
            replies.subscribe(printer);
            Lifetime.join(printer.ended());
        } finally {
            leave(weft);
        }
    }

    private static void leave(Weft weft) {
        try {
            weft.close();
        } catch (WeftException _) {
            // The reply, or its error, has told what became of the request.
        }
    }
}
