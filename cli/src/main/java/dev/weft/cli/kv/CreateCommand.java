package dev.weft.cli.kv;

import dev.weft.cli.stream.Connection;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "create", description = "Set the value of a key that has none, and write its revision.")
final class CreateCommand implements Runnable {
    @Mixin
    private Value value = new Value();

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        Duration ttl = value.ttl;
        value.store(
                connection,
                (values, bytes) ->
                        ttl == null ? values.create(value.key, bytes) : values.create(value.key, bytes, ttl));
    }
}
