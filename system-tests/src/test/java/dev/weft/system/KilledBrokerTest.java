package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker's death is a gap for its clients, who go on with the next, and no obstacle to the next broker. */
class KilledBrokerTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    @Extended
    void clientsAreToldOfTheGapAndANewBrokerStartsAtOnceAndASecondIsRefused() {
        Host host = lab.localHost();
        Child first = host.broker().awaitLog("ready");
        Child strict = host.sub("nothing", "--fail-on-gap");
        Child survivor = host.sub("after", "--count", "1");
        Child responder = host.weft("reply", "ask", "alive").awaitLog("subscribed");
        Child receiver = host.receiver(1, "small:max", "large:max");
        Child sender = host.sender(1, "small:64:max", "large:4000000:max");
        receiver.awaitCount("small", 1000);
        receiver.awaitCount("large", 2);

        first.kill();
        Child second = host.broker();

        Outcomes.assertSdkError(receiver, "GAP");
        assertThat(strict.awaitExit()).isEqualTo(1);
        assertThat(strict.errors()).containsOnlyOnce("Stopped at a gap");
        Outcomes.assertNoStackTrace(strict);
        second.awaitLog("ready");
        survivor.awaitLog("gap").awaitLog("Connected");
        responder.awaitLog("gap").awaitLog("Connected");
        sender.awaitCount("small", sender.count("small") + 100_000);
        sender.awaitCount("large", sender.count("large") + 2);
        Outcomes.assertSdkError(sender.cue(), "DISCONNECTED"); // Its close tells of what was never confirmed.

        assertThat(Outcomes.onlyErrorLine(host.broker(), 1))
                .contains(host.directory().toString())
                .containsIgnoringCase("broker");

        host.weft("pub", "after", "unharmed").awaitSuccess();
        assertThat(survivor.awaitSuccess().output()).isEqualTo("unharmed\n");
        assertThat(host.weft("request", "ask", "").awaitSuccess().output()).isEqualTo("alive\n");
    }

    @Test
    void commandsGiveUpOnABrokerThatStaysAway() {
        Host host = lab.localHost();
        Child broker = host.broker().awaitLog("ready");
        Child subscriber = host.sub("lines", "--reconnect-limit", "1s");
        Child publisher =
                host.weft("pub", "lines", "--lines", "--reconnect-limit", "1s").cue();
        Wait.patiently("the first line").until(() -> !subscriber.output().isEmpty());

        broker.kill();

        assertThat(Outcomes.onlyErrorLine(publisher, 1)).contains("Lost the broker", "weft broker");
        assertThat(subscriber.awaitExit()).isEqualTo(1);
        assertThat(subscriber.errors().lines().toList().getLast()).contains("Lost the broker", "weft broker");
    }
}
