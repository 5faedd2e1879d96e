package dev.weft.test;

import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;

/** Runs an {@link EmbeddedBroker} until the process is stopped, for a developer's machine. */
public final class BrokerMain {
    private BrokerMain() {}

    /** Listens at the URL that is the one argument, or else where {@code Weft.connect()} looks. */
    public static void main(String[] arguments) {
        if (arguments.length > 1) {
            System.err.println("weft: Too many arguments. Give one URL, or none.");
            System.exit(2);
        }
        try {
            EmbeddedBroker broker = EmbeddedBroker.startAt(
                    arguments.length == 1
                            ? arguments[0]
                            : WeftOptions.defaults().urls());
            Runtime.getRuntime().addShutdownHook(new Thread(broker::close, "weft-exit"));
            System.err.println("weft: The broker is ready at " + Text.printable(broker.url()));
        } catch (FabricException e) {
            System.err.println("weft: " + e.getMessage());
            System.exit(1);
        }
    }
}
