package dev.weft.cli.kv;

import dev.weft.cli.Usage;
import dev.weft.cli.stream.Connection;
import dev.weft.client.stream.KeyValue;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.publisher.Mono;

@Command(name = "put", description = "Set a key's value, and write its revision.")
final class PutCommand implements Runnable {
    @Mixin
    private Value value = new Value();

    @Option(
            names = "--if-revision",
            paramLabel = "N",
            description = "Compare and set: fail unless the key's latest change has this revision.")
    private @Nullable Long revision;

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        value.store(connection, (values, bytes) -> Usage.checked(() -> put(values, bytes)));
    }

    private Mono<Long> put(KeyValue values, byte[] bytes) {
        Duration ttl = value.ttl;
        if (revision == null) {
            return ttl == null ? values.put(value.key, bytes) : values.put(value.key, bytes, ttl);
        }
        return ttl == null
                ? values.compareAndSet(value.key, revision, bytes)
                : values.compareAndSet(value.key, revision, bytes, ttl);
    }
}
