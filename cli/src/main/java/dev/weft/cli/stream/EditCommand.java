package dev.weft.cli.stream;

import dev.weft.cli.Notices;
import dev.weft.cli.Usage;
import dev.weft.client.stream.StreamSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

@Command(name = "edit", description = "Change the settings that are named, while the stream is in use.")
final class EditCommand implements Runnable {
    private static final Duration NOTICE_AFTER = Duration.ofSeconds(3);

    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    private String name = "";

    @Option(
            names = "--subjects",
            split = ",",
            paramLabel = "PATTERN",
            description = "All that it captures from now on. Repeatable.")
    private List<String> subjects = new ArrayList<>();

    @Mixin
    private Keeping keeping = new Keeping();

    @Option(names = "--allow-drop", description = "Go ahead even if the new settings drop messages at once.")
    private boolean mayDrop;

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        connection.order(streams -> streams.info(name).flatMap(before -> {
            StreamSpec wanted = changed(before.spec());
            if (wanted.equals(before.spec())) {
                return Mono.just("The stream " + name + " has these settings already.");
            }
            // A refusal comes at once, and a small stream is copied as soon.
            Disposable notice = Mono.delay(NOTICE_AFTER)
                    .filter(tick -> wanted.replicas() != before.spec().replicas())
                    .subscribe(tick -> Notices.print(
                            "Waiting for the copy. Once it has begun, it goes on even if this command is stopped."));
            return (mayDrop ? streams.edit(name, this::changed) : streams.declare(wanted))
                    .doOnTerminate(notice::dispose)
                    .map(after -> "Changed the stream " + name + ". Messages: " + after.messages() + ".");
        }));
    }

    private StreamSpec changed(StreamSpec spec) {
        return keeping.applyTo(subjects.isEmpty() ? spec : Usage.checked(() -> spec.withSubjects(subjects)));
    }
}
