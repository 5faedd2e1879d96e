package dev.weft.cli.stream;

import dev.weft.cli.JsonLine;
import dev.weft.cli.Terminal;
import dev.weft.client.stream.ConsumerInfo;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "consumers", description = "List a stream's consumers, and how far each is behind.")
final class ConsumersCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    private String name = "";

    @Option(names = "--json", description = "Write an array of objects.")
    private boolean json;

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        List<ConsumerInfo> all = connection.ask(streams -> streams.info(name)).consumers();
        Terminal.write(
                json ? JsonLine.of(all.stream().map(Descriptions::json).toList()) + "\n" : Descriptions.consumers(all));
    }
}
