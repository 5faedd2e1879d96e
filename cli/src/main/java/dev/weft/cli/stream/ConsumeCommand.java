package dev.weft.cli.stream;

import dev.weft.cli.BodyFormat;
import dev.weft.cli.CommandException;
import dev.weft.cli.Usage;
import dev.weft.client.Weft;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "consume",
        description = "Write messages as a member of a durable consumer, and acknowledge each once it is written.")
final class ConsumeCommand implements Runnable {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream.")
    private String name = "";

    @Parameters(
            index = "1",
            paramLabel = "CONSUMER",
            description = "It is made if it is new, and then begins at --from.")
    private String consumer = "";

    @Option(
            names = "--by-key",
            description = "Keep the messages of each key in order across all members. It then holds for the consumer.")
    private boolean byKey;

    @Mixin
    private Selection selection = new Selection();

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        Consume terms = Usage.checked(() -> Consume.named(consumer)).read(selection.read());
        BodyFormat format = selection.format();
        long limit = selection.limit();
        try (Weft weft = connection.open()) {
            weft.streams()
                    .consume(name, byKey ? terms.byKey() : terms)
                    .take(limit)
                    .doOnNext(delivery -> write(delivery, format))
                    .flatMap(Delivery::ack)
                    .blockLast();
        }
        selection.requireNoGap();
    }

    private static void write(Delivery delivery, BodyFormat format) {
        System.out.writeBytes(format.render(delivery.stored()));
        System.out.print(format.endsWithNewline() ? "\n" : "");
        if (System.out.checkError()) {
            throw CommandException.failure("Cannot write to standard output. The message will be delivered again.");
        }
    }
}
