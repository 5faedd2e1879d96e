package dev.weft.cli;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftException;
import dev.weft.protocol.Subjects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code sub} and {@code tap} share: a subscription, copied to standard output. */
final class Watch {
    @Parameters(paramLabel = "PATTERN", description = "A subject, in which * matches one token and > the rest.")
    private String pattern = "";

    @Mixin
    private OutputOptions output = new OutputOptions();

    @Option(names = "--count", paramLabel = "N", description = "End after this many messages.")
    private @Nullable Long count;

    @Option(names = "--fail-on-gap", description = "Fail where messages may be missing, instead of carrying on.")
    private boolean failOnGap;

    @Mixin
    private LifetimeOptions connection = new LifetimeOptions();

    void run(Subscribe terms) {
        Usage.checked(() -> Subjects.requirePattern(pattern));
        BodyFormat format = output.format();
        long limit = Usage.count(count);
        try (Lifetime lifetime = connection.connect();
                var drops = new DropReport();
                var printer = new Printer<Message>(
                        format::render,
                        format.endsWithNewline(),
                        terms.groupName().isPresent())) {
            Messages messages = lifetime.weft()
                    .subscribe(pattern, terms.limit(limit).onGap(this::onGap).onDrop(drops::add));
            messages.subscribe(printer);
            lifetime.await(messages.active(), printer.ended());
        }
    }

    private void onGap(WeftException gap) {
        if (failOnGap) {
            throw CommandException.failure(
                    "Stopped at a gap. " + gap.getMessage() + " Leave out --fail-on-gap to carry on.", gap);
        }
        Notices.gap(String.valueOf(gap.getMessage()));
    }
}
