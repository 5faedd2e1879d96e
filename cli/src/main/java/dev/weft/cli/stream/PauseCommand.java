package dev.weft.cli.stream;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "pause", description = "Have a consumer give out no messages until it is resumed. Its members stay.")
final class PauseCommand implements Runnable {
    @Mixin
    private NamedConsumer consumer = new NamedConsumer();

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        String name = consumer.name();
        connection.order(streams ->
                streams.pauseConsumer(consumer.stream, name).thenReturn("Paused the consumer " + name + "."));
    }
}
