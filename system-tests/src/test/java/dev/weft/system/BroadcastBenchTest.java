package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Locale;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Times {@code weft send} to one receiver and to several, on links of the same limited rate, and prints a table. */
@Extended
@Isolated
class BroadcastBenchTest {
    private static final int MEBIBYTES = Integer.getInteger("mebibytes", 32);

    /** Low enough that the links set the pace, and not two cores that 18 JVMs share. */
    private static final int MEGABITS = Integer.getInteger("megabits", 20);

    private static final int MANY = Integer.getInteger("receivers", 8);

    @RegisterExtension
    final Lab lab = new Lab();

    /** @param copies the bytes on the sender's link, over those of the file */
    private record Run(double seconds, double copies) {}

    @ParameterizedTest
    @ValueSource(strings = {"omx", "tcp"})
    void theSendersLinkCarriesAFileOnceHoweverManyReceiveIt(String fabric) throws IOException {
        var broadcast = new Broadcast(lab, fabric, MANY, MEBIBYTES, MEGABITS);

        Run one = run(broadcast, 1);
        Run many = run(broadcast, MANY);

        System.out.printf(
                Locale.ROOT,
                """
                %d MiB at %d Mbit/s
                | Fabric | 1 receiver | All receivers | Ratio | Sender's link, 1 receiver | Sender's link, all |
                | %s | %.2f s | %.2f s | %.2f | %.2f files | %.2f files |
                """,
                MEBIBYTES,
                MEGABITS,
                fabric,
                one.seconds,
                many.seconds,
                many.seconds / one.seconds,
                one.copies,
                many.copies);
        assertThat(one.seconds).as("seconds that the limit allows").isGreaterThan(MEBIBYTES * 8.0 / MEGABITS);
        assertThat(many.copies).as("copies on the sender's link").isBetween(1.0, 1.3);
    }

    /** The time is the sender's, from its first piece to the last confirmation. */
    private static Run run(Broadcast broadcast, int receivers) throws IOException {
        Host source = broadcast.hosts.getFirst();
        long before = broadcast.segment.sent(source).bytes();
        Child sender = broadcast.start(receivers).awaitSuccess();
        long bytes = broadcast.segment.sent(source).bytes() - before;
        for (int i = 1; i <= receivers; i++) {
            broadcast.assertCopied(i);
        }
        String seconds = sender.errors().replaceAll("(?s).*Confirmed by .* in ([\\d.]+) s.*", "$1");
        return new Run(Double.parseDouble(seconds), (double) bytes / Files.size(broadcast.file));
    }
}
