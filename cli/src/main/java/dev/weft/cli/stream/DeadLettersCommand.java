package dev.weft.cli.stream;

import dev.weft.cli.Columns;
import dev.weft.cli.Notices;
import dev.weft.cli.Terminal;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "dead-letters",
        description = "List the dead letters in a stream: who gave each up, after how many attempts, and why.")
final class DeadLettersCommand implements Runnable {
    private static final String ORIGIN = "weft-origin";
    private static final int MAX_ROWS = 1000;

    @Parameters(
            index = "0",
            paramLabel = "LETTERS",
            description = "The stream that captures the consumers' dead-letter subject.")
    private String name = "";

    @Option(names = "--from", paramLabel = "START", description = "Where to begin, as in 'weft stream read'.")
    private String from = "start";

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        Read read =
                Selection.origin("--from", from).untilEnd().onGap(gap -> Notices.gap(String.valueOf(gap.getMessage())));
        List<String[]> rows = connection.ask(streams -> streams.read(name, read)
                .filter(stored -> stored.message().headers().containsKey(ORIGIN))
                .take(MAX_ROWS + 1)
                .map(DeadLettersCommand::row)
                .collectList());
        var table = new Columns()
                .figures("SEQUENCE")
                .text("TIME", "STREAM", "CONSUMER")
                .figures("MESSAGE")
                .text("SUBJECT")
                .figures("ATTEMPTS")
                .text("CAUSE");
        rows.stream().limit(MAX_ROWS).forEach(table::add);
        Terminal.write(table.toString());
        if (rows.size() > MAX_ROWS) {
            Notices.print("The list is cut at its limit. For the next ones, add --from " + rows.getLast()[0] + ".");
        }
    }

    /** Anyone can write these headers, so they may have any form. */
    private static String[] row(StoredMessage letter) {
        Map<String, String> headers = letter.message().headers();
        String[] origin = (headers.get(ORIGIN) + "   ").split(" ", 4);
        return new String[] {
            Long.toString(letter.sequence()),
            letter.time().truncatedTo(ChronoUnit.SECONDS).toString(),
            origin[0],
            origin[1],
            origin[2],
            origin[3].strip(),
            headers.getOrDefault("weft-attempts", "-"),
            headers.getOrDefault("weft-cause", "-")
        };
    }
}
