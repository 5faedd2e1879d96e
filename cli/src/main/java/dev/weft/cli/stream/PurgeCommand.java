package dev.weft.cli.stream;

import dev.weft.cli.Usage;
import dev.weft.protocol.Subjects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "purge", description = "Drop a stream's messages, or some. Its numbering and its consumers stay.")
final class PurgeCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    private String name = "";

    @Option(
            names = {"--filter", "--subject"},
            paramLabel = "PATTERN",
            description = "Only the messages whose subjects match.")
    private String filter = ">";

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        Usage.checked(() -> Subjects.requirePattern(filter));
        connection.order(streams -> streams.purge(name, filter)
                .map(count -> "Purged the stream " + name + ". Messages dropped: " + count + "."));
    }
}
