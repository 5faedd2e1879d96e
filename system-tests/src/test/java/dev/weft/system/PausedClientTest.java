package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients are stopped for 30 s in the middle of their work. Each must get an error or carry on. */
@Order(2)
@Extended
class PausedClientTest {
    private static final Duration PAUSE = Duration.ofSeconds(30);
    private static final String CUT_OFF = "heard nothing for 15000 ms";

    @RegisterExtension
    final Lab lab = Lab.optimised();

    @Test
    void noJvmCrashesOrHangs() {
        Host host = lab.localHost();
        Child broker = host.broker().awaitLog("ready");
        Child receiver = host.receiver(1, "small:max", "large:max");
        Child pausedReceiver = host.receiver(1, "feed:max");
        Child feeder = host.sender(1, "feed:1000:2000");
        Child large = host.sender(1, "large:4000000:max");
        receiver.awaitCount("large", 5);
        Child small = host.sender(1, "small:64:max");
        receiver.awaitCount("small", 100_000);
        pausedReceiver.awaitCount("feed", 1);
        // Those that run flat out are checked, and so ended, first.
        Map<String, Child> paused = new LinkedHashMap<>();
        paused.put("small", small);
        paused.put("large", large);
        paused.put("feed", pausedReceiver);

        paused.values().forEach(client -> client.signal("STOP"));
        Wait.elapse(PAUSE);
        paused.values().forEach(client -> client.signal("CONT"));

        for (var entry : paused.entrySet()) {
            String subject = entry.getKey();
            Child client = entry.getValue();
            Child witness = client == pausedReceiver ? pausedReceiver : receiver;
            long further = client.count(subject) + (client == large ? 20 : 20_000);
            Wait.patiently(client + " to end or go on")
                    .until(() -> !client.isAlive() || (witness.isAlive() ? witness : client).count(subject) > further);
            if (!client.isAlive()) {
                Outcomes.assertSdkError(client, "GAP", "STALLED");
            } else if (client != pausedReceiver) {
                assertAllArrivesOrTheLossIsTold(broker, client.cue(), receiver, subject);
            }
        }
        feeder.awaitCount("feed", feeder.count("feed") + 100);
        feeder.cue().awaitSuccess();
        assertThat(broker.isAlive()).isTrue();
        Outcomes.assertDelivers(host, host);
    }

    /** A sender that was stopped in mid-message is cut off. Only that may fail its close, or end the receiver with a gap. */
    private static void assertAllArrivesOrTheLossIsTold(Child broker, Child sender, Child receiver, String subject) {
        if (sender.awaitExit() != 0) {
            Outcomes.assertSdkError(sender, "DISCONNECTED");
            broker.awaitLog(CUT_OFF);
        }
        long sent = sender.count(subject);
        Wait.patiently(receiver + " to end or have all")
                .until(() -> !receiver.isAlive() || receiver.count(subject) >= sent);
        if (receiver.isAlive()) {
            assertThat(receiver.count(subject)).isEqualTo(sent);
        } else {
            Outcomes.assertSdkError(receiver, "GAP");
            broker.awaitLog(CUT_OFF);
        }
    }
}
