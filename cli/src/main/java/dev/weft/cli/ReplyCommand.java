package dev.weft.cli;

import dev.weft.client.ConnectionEvent;
import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.ReplyException;
import dev.weft.client.Responder;
import dev.weft.protocol.Subjects;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Mono;

@Command(
        name = "reply",
        description = "Answer requests with BODY or with themselves, sharing them with other responders.")
final class ReplyCommand implements Runnable {
    @Parameters(
            index = "0",
            paramLabel = "PATTERN",
            description = "A subject, in which * matches one token and > the rest.")
    private String pattern = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "BODY", description = "Put -- before one that begins with -.")
    private @Nullable String body;

    @Option(names = "--echo", description = "Answer with the request's own body and headers.")
    private boolean echo;

    @Mixin
    private HeaderOptions headerOptions = new HeaderOptions();

    @Option(names = "--count", paramLabel = "N", description = "Drain and end after this many requests.")
    private @Nullable Long count;

    @Option(
            names = "--group",
            paramLabel = "NAME",
            description = "Changes nothing: all responders to a pattern are one group, whatever the name.")
    private @Nullable String group;

    @Mixin
    private LifetimeOptions connection = new LifetimeOptions();

    @Override
    public void run() {
        Usage.checked(() -> Subjects.requirePattern(pattern));
        Usage.notBoth(echo && body != null, "BODY", "--echo");
        if (!echo && body == null) {
            throw CommandException.usage("There is nothing to answer with. Give BODY or --echo.");
        }
        var left = new AtomicLong(Usage.count(count));
        Map<String, String> headers = headerOptions.headers();
        try (Lifetime lifetime = connection.connect()) {
            if (group != null) {
                Notices.print("All responders to a pattern share its requests, with or without --group.");
            }
            Notices.changes(lifetime.weft())
                    .filter(event -> event.type() == ConnectionEvent.Type.DISCONNECTED)
                    .subscribe(_ -> Notices.gap("Requests that were open have failed at their requesters."));
            Responder responder = lifetime.weft().serve(pattern, request -> {
                if (left.decrementAndGet() == 0) {
                    lifetime.drain();
                }
                return Mono.fromSupplier(() -> answer(request).withHeaders(headers))
                        .onErrorMap(
                                IllegalArgumentException.class,
                                e -> new ReplyException("It cannot echo these headers. " + e.getMessage()));
            });
            lifetime.await(responder.active(), responder.ended().toFuture());
        }
    }

    private Payload answer(Message request) {
        return body == null ? Payload.of(request.payload()).withHeaders(request.headers()) : Payload.of(body);
    }
}
