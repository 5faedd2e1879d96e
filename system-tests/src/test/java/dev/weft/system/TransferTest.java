package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Files cross from host A to host B in raw Ethernet frames, and reach a subscriber on A too. */
@Order(3)
@Extended
class TransferTest {
    private static final int LINES = 1_000_000;
    private static final int BINARY_BYTES = 50_000_000;
    private static final int MTU = 1500;

    @RegisterExtension
    final Lab lab = Lab.optimised();

    private Segment segment;
    private Host a;
    private Host b;

    @BeforeEach
    void makeHosts() {
        segment = lab.segment();
        a = segment.host("a");
        b = segment.host("b");
    }

    @Test
    void filesArriveByteForByteInOpenMxFramesAlone() throws IOException {
        Child capture = segment.capture(b);
        segment.startBrokers();

        sendText();
        sendBinary();

        String types = capture.cue().awaitSuccess().output().strip();
        assertThat(types).as("frames by EtherType").matches("0x86DF=\\d+");
        assertThat(Long.parseLong(types.split("=")[1])).as("frames captured").isGreaterThan(1000);
    }

    @Test
    void filesArriveByteForByteWithTwoPercentOfFramesDroppedEachWay() throws IOException {
        segment.count("sentByA", a);
        segment.drop("lostFromA", a, 2);
        segment.drop("lostFromB", b, 2);
        segment.startBrokers("--http", Host.HTTP);

        sendText();
        Segment.Traffic lostFromA = segment.counted("lostFromA");
        Segment.Traffic lostFromB = segment.counted("lostFromB");
        sendBinary();

        assertThat(lostFromA.frames()).as("dropped from A during the text").isPositive();
        assertThat(lostFromB.frames()).as("dropped from B during the text").isPositive();
        long lost = segment.counted("lostFromA").frames();
        assertThat(lost - lostFromA.frames())
                .as("dropped from A during the binary")
                .isGreaterThan(BINARY_BYTES / MTU / 100);
        assertThat(segment.counted("lostFromB").frames())
                .as("dropped from B in all")
                .isGreaterThan(lostFromB.frames());
        assertThat(100.0 * lost / segment.counted("sentByA").frames())
                .as("percent dropped")
                .isBetween(1.5, 2.5);
        assertThat(a.metrics().sum("weft_link_retransmits_total")).isPositive();
    }

    private void sendText() throws IOException {
        Path text = Samples.text(lab.file("text"), LINES);
        String count = Integer.toString(LINES);
        List<Child> subscribers = List.of(b.sub("files.text", "--count", count), a.sub("files.*", "--count", count));

        a.through("sh", "-c", "exec \"$@\" < text", "sh")
                .weft("pub", "files.text", "--lines")
                .awaitSuccess();

        assertReceived(subscribers, text);
    }

    private void sendBinary() throws IOException {
        Path binary = Samples.binary(lab.file("binary"), BINARY_BYTES);
        List<Child> subscribers =
                List.of(b.sub("files.>", "--raw", "--count", "1"), a.sub("files.binary", "--raw", "--count", "1"));

        a.weft("pub", "files.binary", "--file", binary.toString()).awaitSuccess();

        assertReceived(subscribers, binary);
    }

    private static void assertReceived(List<Child> subscribers, Path sent) throws IOException {
        for (Child subscriber : subscribers) {
            assertThat(Files.mismatch(sent, subscriber.awaitSuccess().outputFile()))
                    .as("first byte that differs in the output of %s", subscriber)
                    .isEqualTo(-1);
        }
    }
}
