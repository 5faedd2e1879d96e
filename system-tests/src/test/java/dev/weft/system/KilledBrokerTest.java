package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker's death is an error for its clients, and no obstacle to the next broker. */
class KilledBrokerTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void clientsGetAnErrorAndANewBrokerStartsAtOnceAndASecondIsRefused() {
        Host host = lab.localHost();
        Child first = host.broker().awaitLog("ready");
        Child idleCommand = host.sub("nothing");
        Child receiver = host.receiver(1, "small:max", "large:max");
        Child sender = host.sender(1, "small:64:max", "large:4000000:max");
        receiver.awaitCount("small", 1000);
        receiver.awaitCount("large", 2);

        first.kill();
        Child second = host.broker();

        Outcomes.assertSdkError(sender, "DISCONNECTED");
        Outcomes.assertSdkError(receiver, "DISCONNECTED");
        assertThat(idleCommand.awaitExit()).isEqualTo(1);
        assertThat(idleCommand.errors().lines())
                .as("'subscribed' and one error")
                .hasSize(2);
        second.awaitLog("ready");
        Child survivor = host.sub("after", "--count", "1");

        assertThat(Outcomes.onlyErrorLine(host.broker(), 1))
                .contains(host.directory().toString())
                .containsIgnoringCase("broker");

        host.weft("pub", "after", "unharmed").awaitSuccess();
        assertThat(survivor.awaitSuccess().output()).isEqualTo("unharmed\n");
    }
}
