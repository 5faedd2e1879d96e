package dev.weft.cli.kv;

import dev.weft.cli.Usage;
import dev.weft.cli.stream.Connection;
import dev.weft.client.Weft;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "watch", description = "Write the latest change of each key, and then each new one.")
final class WatchCommand implements Runnable {
    @Mixin
    private Bucket bucket = new Bucket();

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "PATTERN",
            description = "Only the keys that match, like 'users.*.name'.")
    private String pattern = ">";

    @Option(names = "--count", paramLabel = "N", description = "End after this many changes.")
    private @Nullable Long count;

    @Mixin
    private Changes changes = new Changes();

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        long limit = Usage.count(count);
        try (Weft weft = connection.open()) {
            changes.print(bucket.in(weft.streams()).watch(pattern).take(limit));
        }
    }
}
