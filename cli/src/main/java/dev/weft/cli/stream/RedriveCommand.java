package dev.weft.cli.stream;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "redrive", description = "Give a consumer its dead letters again, and no other consumer.")
final class RedriveCommand implements Runnable {
    @Mixin
    private NamedConsumer consumer = new NamedConsumer();

    @Parameters(
            index = "2",
            paramLabel = "LETTERS",
            description = "The stream that has the dead letters. They are deleted from it.")
    private String letters = "";

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        String name = consumer.name();
        connection.order(streams -> streams.redrive(consumer.stream, name, letters)
                .map(count -> "Dead letters given back to the consumer " + name + ": " + count + "."));
    }
}
