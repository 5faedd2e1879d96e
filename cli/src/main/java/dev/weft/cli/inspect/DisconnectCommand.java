package dev.weft.cli.inspect;

import static java.util.stream.Collectors.joining;

import dev.weft.broker.report.ClientReport;
import dev.weft.broker.report.Report;
import dev.weft.cli.ClientOptions;
import dev.weft.cli.CommandException;
import dev.weft.cli.Notices;
import dev.weft.cli.Usage;
import dev.weft.client.Weft;
import dev.weft.fabric.Text;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code weft disconnect}. */
@Command(
        name = "disconnect",
        description = "End a client's session. What it held goes to other members, and it may connect again.")
public final class DisconnectCommand implements Runnable {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final int MAX_LISTED = 10;

    @Parameters(paramLabel = "CLIENT", description = "Its id or its name, as 'weft clients' shows them.")
    private String target = "";

    @Option(names = "--reason", paramLabel = "TEXT", description = "What the client is told, in up to 200 characters.")
    private String reason = "";

    @Mixin
    private ClientOptions client = new ClientOptions();

    @Override
    public void run() {
        try (Weft weft = Weft.connect(client.options().withName("weft disconnect"))) {
            // An id needs no report, and so no permission to inspect.
            if (!(target.matches("\\p{XDigit}{16}") && disconnect(weft, target))
                    && !disconnect(weft, idOf(target, Reports.ask(weft, PATIENCE)))) {
                throw unknown(target);
            }
        }
        Notices.print("Disconnected the client " + Text.quoted(target) + ".");
    }

    /** Of the one client that has this name. */
    static String idOf(String name, Report report) {
        List<ClientReport> named = report.clients().stream()
                .filter(each -> each.name().equals(name))
                .toList();
        if (named.isEmpty()) {
            throw unknown(name);
        } else if (named.size() > 1) {
            throw CommandException.failure(
                    named.size() + " clients have the name " + Text.quoted(name) + ". Give the id of one: "
                            + named.stream()
                                    .limit(MAX_LISTED)
                                    .map(each -> each.id() + " (" + each.address() + ")")
                                    .collect(joining(", "))
                            + ".");
        }
        return named.getFirst().id();
    }

    private boolean disconnect(Weft weft, String id) {
        return Reports.await(Usage.checked(() -> weft.disconnect(id, reason)), PATIENCE);
    }

    private static CommandException unknown(String name) {
        return CommandException.failure("This broker has no client " + Text.quoted(name)
                + ". See 'weft clients', and give --url for a client of another broker.");
    }
}
