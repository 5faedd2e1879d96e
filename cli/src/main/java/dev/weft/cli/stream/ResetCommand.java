package dev.weft.cli.stream;

import dev.weft.client.stream.Read;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "reset", description = "Move a consumer back, to have messages again, or ahead, to skip them.")
final class ResetCommand implements Runnable {
    @Mixin
    private NamedConsumer consumer = new NamedConsumer();

    @Option(
            names = "--to",
            required = true,
            paramLabel = "START",
            description = "start, now, a sequence number, a time like 2030-01-31T12:00Z, or an age like 10m.")
    private String to = "";

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        String name = consumer.name();
        Read start = Selection.origin("--to", to);
        connection.order(streams ->
                streams.resetConsumer(consumer.stream, name, start).thenReturn("Reset the consumer " + name + "."));
    }
}
