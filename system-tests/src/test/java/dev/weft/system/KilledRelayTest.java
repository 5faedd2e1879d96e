package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A broker that passes a file on to others dies in the middle of it. */
@Extended
class KilledRelayTest {
    private static final int RECEIVERS = 4;
    private static final long RELAYED_BYTES = 8 << 20;

    @RegisterExtension
    final Lab lab = new Lab();

    @ParameterizedTest
    @ValueSource(strings = {"omx", "tcp"})
    void otherReceiversFinishAndTheSenderNamesTheOneThatDidNot(String fabric) throws IOException {
        var broadcast = new Broadcast(lab, fabric, RECEIVERS, 48, 100);
        Child sender = broadcast.start(RECEIVERS);
        int relay = Wait.patiently("a broker that relays").until(() -> relay(broadcast), number -> number > 0);

        broadcast.brokers.get(relay).kill();

        for (int i = 1; i <= RECEIVERS; i++) {
            if (i != relay) {
                broadcast.assertCopied(i);
                assertThat(broadcast.receiver(i).errors()).doesNotContain("gap");
            }
        }
        assertThat(sender.awaitExit()).isOne();
        assertThat(sender.errors().lines().toList().getLast())
                .contains("1 of 4 receivers did not confirm", "'host" + relay + "'");
        assertThat(sender.output()).isEmpty();
        assertThat(broadcast.receiver(relay).awaitExit()).isOne();
        assertThat(broadcast.directory(relay)).isEmptyDirectory();
    }

    /** The number of a receiving host that has sent a good part of the file itself, or zero. */
    private static int relay(Broadcast broadcast) throws IOException {
        for (int i = 1; i <= RECEIVERS; i++) {
            if (broadcast.segment.sent(broadcast.hosts.get(i)).bytes() > RELAYED_BYTES) {
                return i;
            }
        }
        return 0;
    }
}
