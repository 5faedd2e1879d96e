package dev.weft.cli.kv;

import dev.weft.cli.Usage;
import dev.weft.cli.stream.Connection;
import dev.weft.cli.stream.Limits;
import dev.weft.client.stream.BucketSpec;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "add", description = "Make a bucket, unless it exists with the same settings.")
final class AddCommand implements Runnable {
    @Mixin
    private Bucket bucket = new Bucket();

    @Option(
            names = "--history",
            paramLabel = "N",
            description = "How many values of each key are kept, up to 1,024. Default: 1.")
    private int history = 1;

    @Option(
            names = "--ttl",
            paramLabel = "TIME",
            converter = Limits.Age.class,
            description = "Drop older values, like 7d. Default: none.")
    private Duration ttl = Duration.ZERO;

    @Option(
            names = "--max-size",
            paramLabel = "SIZE",
            converter = Limits.Size.class,
            description = "Refuse values beyond this, like 1GiB. Default: none.")
    private long maxBytes;

    @Option(names = "--replicas", paramLabel = "N", description = "1, the default, or the number of storage brokers.")
    private int replicas = 1;

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        BucketSpec spec = Usage.checked(() -> bucket.spec()
                .withHistory(history)
                .withTtl(ttl)
                .withMaxBytes(maxBytes)
                .withReplicas(replicas));
        connection.add(spec.stream(), "bucket " + spec.name());
    }
}
