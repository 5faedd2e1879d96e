package dev.weft.cli.kv;

import dev.weft.cli.Input;
import dev.weft.cli.Terminal;
import dev.weft.cli.TimeConverter;
import dev.weft.cli.Usage;
import dev.weft.cli.stream.Connection;
import dev.weft.client.Weft;
import dev.weft.client.stream.KeyValue;
import java.io.File;
import java.time.Duration;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Mono;

/** What {@code put} and {@code create} share: a bucket, a key, its value, and how long that lasts. */
final class Value {
    @Mixin
    private Bucket bucket = new Bucket();

    @Parameters(index = "1", paramLabel = "KEY", description = "Written as a subject is, like users.42.name.")
    String key = "";

    @Parameters(
            index = "2",
            arity = "0..1",
            paramLabel = "VALUE",
            description = "Default: standard input. Put -- before one that begins with -.")
    private @Nullable String text;

    @Option(names = "--file", paramLabel = "FILE", description = "Read the value from this file.")
    private @Nullable File file;

    @Option(
            names = "--ttl",
            paramLabel = "TIME",
            converter = TimeConverter.Lasting.class,
            description = "The value goes after this time, and the key's history goes now.")
    @Nullable
    Duration ttl;

    /** Reads the value, has it stored, and writes its revision. */
    void store(Connection connection, BiFunction<KeyValue, byte[], Mono<Long>> change) {
        Usage.notBoth(text != null && file != null, "VALUE", "--file");
        Input input = Input.open(text, file);
        try (Weft weft = connection.open()) {
            Terminal.write(change.apply(bucket.in(weft.streams()), input.whole(weft.maxMessageBytes()))
                            .block() + "\n");
        }
    }
}
