package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Metrics;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Direct lanes between real processes, none of which asks for one. The receivers fail at a missing or repeated number. */
class DirectLaneTest {
    private static final String STREAM = "ticks:64:20000";

    @RegisterExtension
    final Lab lab = Lab.optimised();

    @Test
    void aBusyRouteLeavesTheBrokerAndSurvivesWhatHappensToItsReaders() {
        Host host = lab.segment().host("a");
        Child broker = host.broker("--http", Host.HTTP).awaitLog("ready");
        Child steady = host.receiver(1, "ticks:max");
        Child laggard = host.receiver(1, "ticks:max");
        Child victim = host.receiver(1, "ticks:max");
        Child sender = host.sender(1, STREAM);

        // More than all buffers hold passes a broker that does not run.
        Wait.patiently("messages to pass a stopped broker").until(() -> {
            awaitLanes(host, 1);
            broker.signal("STOP");
            long before = sender.count("ticks");
            Wait.elapse(Duration.ofSeconds(1));
            long passed = steady.count("ticks") - before;
            broker.signal("CONT");
            return passed > 10_000;
        });

        laggard.signal("STOP");
        awaitLanes(host, 0);
        laggard.signal("CONT");
        awaitLanes(host, 1);

        victim.kill();
        host.sub("ticks", "--count", "100", "--raw").awaitSuccess();
        awaitLanes(host, 1);

        long sent = sender.cue().awaitSuccess().count("ticks");
        assertThat(steady.awaitCount("ticks", sent)).isEqualTo(sent);
        assertThat(laggard.awaitCount("ticks", sent)).isEqualTo(sent);
        Wait.patiently("the lane's files to go").until(() -> laneFiles(host).isEmpty());
        Metrics metrics = host.metrics();
        assertThat(metrics.sum("weft_messages_total", "direction=in")).isEqualTo(sent);
        assertThat(metrics.sum("weft_lane_messages_total"))
                .isBetween(20_000.0, metrics.sum("weft_messages_total", "direction=out"));
        assertThat(metrics.sum("weft_lanes")).isZero();
    }

    @Test
    void aKilledWriterLeavesNothingBehindAndAKilledBrokerIsAGap() {
        Host host = lab.localHost();
        Child broker = host.broker().awaitLog("ready");
        Child receiver = host.receiver(1, "ticks:max");
        Child first = host.sender(1, STREAM);
        awaitLaneInUse(host, receiver);

        first.kill();
        Wait.patiently("the lane's files to go").until(() -> laneFiles(host).isEmpty());
        host.sender(1, STREAM);
        awaitLaneInUse(host, receiver);
        broker.kill();

        Outcomes.assertSdkError(receiver, "GAP");
    }

    private static void awaitLaneInUse(Host host, Child receiver) {
        Wait.patiently("a lane").until(() -> !laneFiles(host).isEmpty());
        receiver.awaitCount("ticks", receiver.count("ticks") + 5000);
    }

    private static void awaitLanes(Host host, int count) {
        Wait.patiently(count + " lanes").until(() -> host.metrics().sum("weft_lanes") == count);
    }

    private static List<Path> laneFiles(Host host) throws IOException {
        try (Stream<Path> files = Files.list(host.directory().resolve("weft-driver"))) {
            return files.filter(file -> file.getFileName().toString().startsWith("lane-"))
                    .toList();
        }
    }
}
