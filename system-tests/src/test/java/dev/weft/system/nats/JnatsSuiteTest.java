package dev.weft.system.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Lab;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** A few of jnats's own tests. {@code system-tests/jnats/run} runs them all. They have tight limits on times. */
@Extended
@Isolated
class JnatsSuiteTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void jnatsPassesWithALoginAndOverWebSocket() {
        List.of("ip", "mount", "mvn", "node", "openssl", "perl").forEach(Prerequisites::requireProgram);
        lab.segment(); // Skips the test where there are no namespaces.

        Child run = lab.localHost()
                .start(
                        "jnats",
                        List.of(
                                Lab.ROOT + "/system-tests/jnats/run",
                                "client.AuthTests#testUserPass",
                                "client.impl.WebsocketConnectTests#testRequestReply"));

        assertThat(run.awaitSuccess().output()).startsWith("2 passed (2 of them with a broker), 0 failed, 0 refused");
    }
}
