package dev.weft.cli.inspect;

import com.grack.nanojson.JsonObject;
import dev.weft.broker.report.Report;
import dev.weft.cli.ClientOptions;
import dev.weft.cli.Columns;
import dev.weft.cli.Notices;
import dev.weft.cli.Terminal;
import dev.weft.client.Weft;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Writes one list of a broker's report. */
abstract class ListCommand implements Runnable {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    @Option(names = "--json", description = "Write an array of objects.")
    private boolean json;

    @Mixin
    private ClientOptions client = new ClientOptions();

    abstract Columns table(Report report);

    abstract List<JsonObject> objects(Report report);

    /** What to tell the user if the list is not whole. */
    abstract Optional<String> cut(Report report);

    @Override
    public void run() {
        Report report;
        String name = "weft " + getClass().getAnnotation(Command.class).name();
        try (Weft weft = Weft.connect(client.options().withName(name))) {
            report = Reports.ask(weft, PATIENCE);
        }
        Terminal.write(json ? Reports.line(objects(report)) : table(report).toString());
        cut(report).ifPresent(Notices::print);
    }

    static Optional<String> cut(List<?> listed, int all, String things) {
        return listed.size() < Report.MAX_ROWS || all <= listed.size()
                ? Optional.empty()
                : Optional.of(String.format(
                        Locale.ROOT,
                        "The list is cut at its limit: of %,d %s, these are the %,d with the most waiting.",
                        all,
                        things,
                        listed.size()));
    }
}
