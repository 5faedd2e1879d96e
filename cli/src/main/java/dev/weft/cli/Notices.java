package dev.weft.cli;

import dev.weft.client.ConnectionEvent;
import dev.weft.client.Weft;
import dev.weft.fabric.Text;
import reactor.core.publisher.Flux;

/** The lines on standard error by which a command that carries on tells what has happened to it. */
public final class Notices {
    private Notices() {}

    public static void print(String line) {
        System.err.println("weft: " + Text.printable(line));
    }

    public static void gap(String detail) {
        print("Carrying on after a gap. " + detail);
    }

    /** The connection's events, but for its beginning. */
    static Flux<ConnectionEvent> changes(Weft weft) {
        return weft.events().skipWhile(event -> event.type() == ConnectionEvent.Type.CONNECTED);
    }
}
