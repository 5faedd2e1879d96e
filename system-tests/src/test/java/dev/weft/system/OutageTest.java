package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real brokers that are paused, killed and cut off. The simulation has the variants. */
class OutageTest {
    private static final int LINES = 3000;

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void aPauseOfTheSubscribersBrokerAndACrashOfThePublishersLoseNothing() {
        Segment segment = lab.segment();
        Host near = segment.host("near");
        Host far = segment.host("far");
        List<Child> brokers = segment.startBrokers();
        Child subscriber = far.sub("lines", "--fail-on-gap", "--count", Integer.toString(3 * LINES));
        Child publisher = near.weft("pub", "lines", "--lines", "--reconnect-limit", "2m");

        brokers.getLast().signal("STOP");
        publisher.tell(lines(0));
        brokers.getFirst().awaitLog("silent");
        brokers.getLast().signal("CONT");
        subscriber.awaitOutput(lines(0));
        brokers.getFirst().signal("STOP");
        publisher.tell(lines(LINES));
        brokers.getFirst().kill();
        near.broker("--interface", Segment.INTERFACE, "--insecure");
        publisher.tell(lines(2 * LINES)).endInput().awaitSuccess();

        assertThat(subscriber.awaitSuccess().output().lines())
                .isEqualTo(IntStream.range(0, 3 * LINES)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    @Test
    @Extended
    void aBrokerThatIsRestartedWhileItIsCutOffHasItsSuccessorTellOfTheGap() {
        Segment segment = lab.segment();
        Host near = segment.host("near");
        Host far = segment.host("far");
        Child broker = segment.startBrokers().getFirst();
        Child subscriber = far.sub("lines", "--fail-on-gap");
        Runnable mend = segment.hinder(List.of(near), List.of(far), 100);
        broker.awaitLog("silent");
        near.weft("pub", "lines", "lost").awaitSuccess();
        Wait.patiently("the note").until(() -> Files.exists(near.directory().resolve("weft.debt")));

        broker.kill();
        near.broker("--interface", Segment.INTERFACE, "--insecure").awaitLog("ready");
        mend.run();

        assertThat(subscriber.awaitExit()).isOne();
        assertThat(subscriber.errors()).contains("Stopped at a gap");
    }

    @Test
    @Extended
    void aPublisherThatDiesBeforeItsStreamHasItsMessagesIsAGapInCapture() {
        Segment segment = lab.segment();
        Host near = segment.host("near");
        Host far = segment.host("far");
        near.broker("--interface", Segment.INTERFACE, "--insecure").awaitLog("ready");
        Child keeper = far.broker(
                        "--interface",
                        Segment.INTERFACE,
                        "--insecure",
                        "--data",
                        lab.file("data").toString())
                .awaitLog("ready");
        near.weft("stream", "add", "lines", "--subjects", "lines").awaitSuccess();
        Child subscriber = near.sub("lines");
        keeper.signal("STOP");
        Child publisher = near.weft("pub", "lines", "--lines").tell("first");
        subscriber.awaitOutput("first");
        publisher.tell("second");
        subscriber.awaitOutput("second");

        publisher.kill();
        keeper.signal("CONT");

        keeper.awaitLog("may lack messages");
    }

    private static String lines(int from) {
        return IntStream.range(from, from + LINES).mapToObj(Integer::toString).collect(Collectors.joining("\n"));
    }
}
