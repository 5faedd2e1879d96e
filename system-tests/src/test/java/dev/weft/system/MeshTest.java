package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Libfabric;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Brokers form a mesh over each network fabric, and tell a peer's goodbye from its death. */
@Order(3)
@Extended
class MeshTest {
    /** Longer than a broker waits for a lost peer before it reports a gap. */
    private static final Duration GAP_DELAY = Duration.ofSeconds(8);

    @RegisterExtension
    final Lab lab = new Lab();

    @ParameterizedTest
    @ValueSource(strings = {"omx", "tcp", "ofi tcp", "ofi shm"})
    void peerThatIsTerminatedLeavesNoGapAndOneThatIsKilledDoes(String fabricAndProvider) {
        String fabric = fabricAndProvider.split(" ")[0];
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        Host c = segment.host("c");
        List<Child> brokers = switch (fabric) {
            case "omx" -> segment.startBrokers();
            case "tcp" -> segment.startTcpBrokers();
            default ->
                segment.startBrokersAt(Libfabric.url("%s", fabricAndProvider.split(" ")[1]));
        };
        assertThat(a.awaitPeers(List.of(b, c))).containsPattern("\"fabric\": ?\"" + fabric + '"');
        Child receiver = a.receiver(1, "from.b:max", "from.c:max");
        Child senderOnB = b.sender(1, "from.b:64:max");
        receiver.awaitCount("from.b", 100_000);

        long sent = senderOnB.cue().awaitSuccess().count("from.b");
        brokers.get(1).signal("TERM").awaitExit();

        assertThat(receiver.awaitCount("from.b", sent)).isEqualTo(sent);
        c.sender(1, "from.c:64:100");
        Wait.elapse(GAP_DELAY);
        receiver.awaitCount("from.c", receiver.count("from.c") + 1);
        assertThat(a.awaitPeers(List.of(c))).doesNotContain("\"b\"");

        brokers.get(2).kill();

        Outcomes.assertSdkError(receiver, "GAP");
        brokers.forEach(Outcomes::assertNoStackTrace);
    }
}
