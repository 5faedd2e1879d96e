package dev.weft.cli.kv;

import dev.weft.cli.stream.Connection;
import dev.weft.client.Weft;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "history", description = "Write the changes that are kept of a key, the oldest first.")
final class HistoryCommand implements Runnable {
    @Mixin
    private Bucket bucket = new Bucket();

    @Parameters(index = "1", paramLabel = "KEY", description = "Like users.42.name.")
    private String key = "";

    @Mixin
    private Changes changes = new Changes();

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        try (Weft weft = connection.open()) {
            changes.print(bucket.in(weft.streams()).history(key));
        }
    }
}
