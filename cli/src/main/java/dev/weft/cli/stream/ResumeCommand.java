package dev.weft.cli.stream;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "resume", description = "Have a paused consumer go on.")
final class ResumeCommand implements Runnable {
    @Mixin
    private NamedConsumer consumer = new NamedConsumer();

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        String name = consumer.name();
        connection.order(streams ->
                streams.resumeConsumer(consumer.stream, name).thenReturn("Resumed the consumer " + name + "."));
    }
}
