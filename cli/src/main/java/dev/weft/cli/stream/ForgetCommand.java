package dev.weft.cli.stream;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "forget",
        description = "Free the name and subjects of a stream whose broker is gone for good. It deletes no messages.")
final class ForgetCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    private String name = "";

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        connection.order(streams -> streams.forget(name).thenReturn("Forgot the stream " + name + "."));
    }
}
