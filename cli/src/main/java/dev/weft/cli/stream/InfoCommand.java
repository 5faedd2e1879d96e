package dev.weft.cli.stream;

import dev.weft.cli.JsonLine;
import dev.weft.cli.Terminal;
import dev.weft.client.stream.StreamInfo;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "info", description = "Show a stream's settings, size and consumers.")
final class InfoCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    private String name = "";

    @Option(names = "--json", description = "Write an object.")
    private boolean json;

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        StreamInfo info = connection.ask(streams -> streams.info(name));
        Terminal.write(json ? JsonLine.of(Descriptions.json(info)) + "\n" : Descriptions.page(info));
    }
}
