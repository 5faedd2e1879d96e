package dev.weft.test;

import dev.weft.client.WeftException;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import java.nio.file.Path;

/** Runs an {@link EmbeddedBroker} until the process is stopped, for a developer's machine. */
public final class BrokerMain {
    private BrokerMain() {}

    /** Listens at the URL that is the first argument, or else where {@code Weft.connect()} looks. A second is a directory for streams. */
    public static void main(String[] arguments) {
        if (arguments.length > 2) {
            System.err.println(
                    "weft: Too many arguments. Give a URL and a directory for streams, a URL alone, or nothing.");
            System.exit(2);
        }
        try {
            String url =
                    arguments.length > 0 ? arguments[0] : WeftOptions.defaults().urls();
            EmbeddedBroker broker = arguments.length == 2
                    ? EmbeddedBroker.startAt(url, Path.of(arguments[1]))
                    : EmbeddedBroker.startAt(url);
            Runtime.getRuntime().addShutdownHook(new Thread(broker::close, "weft-exit"));
            System.err.println("weft: The broker is ready at " + Text.printable(broker.url()));
        } catch (FabricException | WeftException e) {
            System.err.println("weft: " + e.getMessage());
            System.exit(1);
        }
    }
}
