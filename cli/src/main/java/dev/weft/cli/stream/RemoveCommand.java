package dev.weft.cli.stream;

import dev.weft.cli.Usage;
import dev.weft.client.stream.Consume;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "remove", description = "Drop a stream with its messages and consumers, or one consumer.")
final class RemoveCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    private String name = "";

    @Option(
            names = "--consumer",
            paramLabel = "CONSUMER",
            description = "Remove only this consumer. Its members end with an error.")
    private @Nullable String consumer;

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        String only = consumer;
        if (only == null) {
            connection.order(streams -> streams.remove(name).thenReturn("Removed the stream " + name + "."));
        } else {
            Usage.checked(() -> Consume.named(only));
            connection.order(
                    streams -> streams.removeConsumer(name, only).thenReturn("Removed the consumer " + only + "."));
        }
    }
}
