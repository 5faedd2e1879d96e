package dev.weft.cli.kv;

import dev.weft.cli.stream.Connection;
import dev.weft.client.stream.BucketSpec;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "remove", description = "Drop a bucket with all its keys.")
final class RemoveCommand implements Runnable {
    @Mixin
    private Bucket bucket = new Bucket();

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        BucketSpec spec = bucket.spec();
        connection.order(
                streams -> streams.remove(spec.stream().name()).thenReturn("Removed the bucket " + spec.name() + "."));
    }
}
