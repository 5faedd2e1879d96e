package dev.weft.cli.stream;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "purge", description = "Drop a stream's messages. Its numbering and its consumers stay.")
final class PurgeCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    private String name = "";

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        connection.order(streams -> streams.purge(name).thenReturn("Purged the stream " + name + "."));
    }
}
