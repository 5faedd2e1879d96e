package dev.weft.cli.kv;

import dev.weft.cli.Usage;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.KeyValue;
import dev.weft.client.stream.Streams;
import picocli.CommandLine.Parameters;

/** The first argument of the commands that act on a bucket. */
final class Bucket {
    @Parameters(index = "0", paramLabel = "BUCKET", description = "Up to 61 letters, digits, _ and -.")
    private String name = "";

    BucketSpec spec() {
        return Usage.checked(() -> BucketSpec.of(name));
    }

    KeyValue in(Streams streams) {
        return streams.keyValue(spec().name());
    }
}
