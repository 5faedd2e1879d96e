package dev.weft.cli.stream;

import dev.weft.cli.BodyFormat;
import dev.weft.cli.Lifetime;
import dev.weft.cli.Printer;
import dev.weft.client.Weft;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "read", description = "Write the body of each stored message, and a newline, up to the present end.")
final class ReadCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    private String name = "";

    @Option(names = "--follow", description = "Go on with new messages.")
    private boolean follow;

    @Mixin
    private Selection selection = new Selection();

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        Read read = follow ? selection.read() : selection.read().untilEnd();
        BodyFormat format = selection.format();
        long limit = selection.limit();
        try (Weft weft = connection.open();
                var printer = new Printer<StoredMessage>(format::render, format.endsWithNewline(), false)) {
            weft.streams().read(name, read).take(limit).subscribe(printer);
            Lifetime.join(printer.ended());
        }
        selection.requireNoGap();
    }
}
