package dev.weft.system.raw;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.protocol.Digest;
import dev.weft.system.lab.Lab;
import dev.weft.system.raw.Records.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The broker does not rely on a client to keep to its permissions, or to its own id. */
class TrespassTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void clientThatIgnoresItsRulesIsCutOffAndDeliversNothing() throws IOException {
        Path config = Files.writeString(lab.file("weft.yaml"), """
                weft.permissions: [{identity: anonymous, publish: {deny: [secret]}, subscribe: {allow: ['>']}}]
                """);
        try (var broker = start("--config", config.toString())) {
            RawClient reader = broker.client("reader");
            reader.send(Records.subscribe(1, 1 << 16, Policy.HOLD, ">", ""));
            reader.sync();
            RawClient client = broker.client("deaf");
            client.sync();
            assertThat(client.takeAll())
                    .filteredOn(record -> Records.type(record) == Records.RULE && record.get(4) == 0)
                    .map(rule -> Records.text(rule, 0))
                    .containsExactly("secret");

            client.publish("secret", new byte[1]);

            assertThat(client.awaitEnd()).hasMessageContaining("'anonymous' may not send to 'secret'");
            broker.client("honest").publish("news", new byte[1]);
            assertThat(Records.text(reader.await(Records.MESSAGE), 0)).isEqualTo("news");
        }
    }

    @Test
    void cutNeedsTheKeyToTheClientsId() throws IOException {
        try (var broker = start()) {
            long key = 42;
            RawClient thief = broker.connect().shakeHandsAsMover(Digest.of(key));
            thief.send(Records.cut(1, Digest.of(key), key + 1));
            assertThat(thief.awaitEnd()).hasMessageContaining("has not the key to the client's id");

            RawClient owner = broker.connect().shakeHandsAsMover(Digest.of(key));
            owner.send(Records.cut(2, Digest.of(key), key));
            assertThat(owner.await(Records.MARKER).getLong(4)).isEqualTo(2);
        }
    }

    private LoopbackBroker start(String... options) {
        return new LoopbackBroker(lab.localHost().with("WEFT_SILENCE_LIMIT", "1m"), options);
    }
}
