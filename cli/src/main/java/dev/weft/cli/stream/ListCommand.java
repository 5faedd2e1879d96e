package dev.weft.cli.stream;

import java.util.stream.Collectors;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import dev.weft.client.stream.StreamInfo;
import dev.weft.cli.Terminal;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List the mesh's streams.")
final class ListCommand implements Runnable {
@Option(names = "--json", description = "Write an array of what 'info --json' writes.") private boolean json;

@Mixin private Connection connection = new Connection();


@Override public void run() {
    List<StreamInfo> all = connection.ask(streams -> streams.list().collectList());
    Terminal.write(json ? all.stream().map(Descriptions::json).collect(Collectors.joining(",", "[", "]\n")) : Descriptions.table(all), System.out);
}
}
