package dev.weft.cli.stream;

import dev.weft.cli.Usage;
import dev.weft.client.stream.Consume;
import picocli.CommandLine.Parameters;

/** The arguments of the commands that act on a consumer which exists. */
final class NamedConsumer {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    String stream = "";

    @Parameters(index = "1", paramLabel = "CONSUMER", description = "One that 'weft stream consumers' lists.")
    private String name = "";

    String name() {
        return Usage.checked(() -> Consume.named(name)).name();
    }
}
