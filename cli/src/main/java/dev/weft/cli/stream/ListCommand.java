package dev.weft.cli.stream;

import dev.weft.cli.JsonLine;
import dev.weft.cli.Terminal;
import dev.weft.client.stream.StreamInfo;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "list", description = "List the mesh's streams.")
final class ListCommand implements Runnable {
    @Option(names = "--json", description = "Write an array of what 'info --json' writes.")
    private boolean json;

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        List<StreamInfo> all = connection.ask(streams -> streams.list().collectList());
        Terminal.write(
                json ? JsonLine.of(all.stream().map(Descriptions::json).toList()) + "\n" : Descriptions.table(all));
    }
}
