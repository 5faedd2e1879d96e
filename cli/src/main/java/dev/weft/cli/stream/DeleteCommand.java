package dev.weft.cli.stream;

import dev.weft.cli.CommandException;
import dev.weft.cli.Notices;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "delete", description = "Delete one message.")
final class DeleteCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    private String name = "";

    @Parameters(index = "1", paramLabel = "SEQUENCE", description = "Its number, which 'read --json' shows.")
    private long sequence;

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        if (!connection.ask(streams -> streams.delete(name, sequence))) {
            throw CommandException.failure("The stream " + name + " has no message " + sequence
                    + ". Look its number up with 'weft stream read " + name + " --json'.");
        }
        Notices.print("Deleted message " + sequence + " of the stream " + name + ".");
    }
}
