package dev.weft.cli.stream;

import dev.weft.cli.CommandException;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "apply",
        description = "Make the streams and consumers of a YAML file, or give them its settings. It removes none.")
final class ApplyCommand implements Runnable {

    @Parameters(
            paramLabel = "FILE",
            description = "Streams by name, each with the options of 'add' as keys, and its consumers.")
    private Path file = Path.of("");

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        List<Declaration> all = Declaration.read(file);
        try (Weft weft = connection.open()) {
            Streams streams = weft.streams();
            List<Change> changes = new ArrayList<>();
            all.forEach(each -> about(each.spec(), () -> changes.add(Change.of(each, streams))));
            // Only a store can refuse these, so nothing else is changed before.
            changes.sort(Comparator.comparing(change -> !change.needsOtherReplicas()));
            var checks = new ChangeChecks(streams);
            changes.forEach(each -> about(each.spec(), () -> checks.require(each)));
            changes.forEach(each -> about(each.spec(), () -> each.apply(streams)));
        }
    }

    /** Where trying again is of no use, a script can tell that by the exit status. */
    private static void about(StreamSpec stream, Runnable step) {
        try {
            step.run();
        } catch (WeftException e) {
            throw e.reason() == Reason.CONFLICT || e.reason() == Reason.DENIED
                    ? CommandException.usage(
                            "The stream " + stream.name() + " cannot be as the file says. " + e.getMessage())
                    : e;
        }
    }
}
