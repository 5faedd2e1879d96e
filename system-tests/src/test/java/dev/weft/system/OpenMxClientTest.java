package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import dev.weft.system.services.Receiver;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients reach brokers by {@code omx://}, and share an interface with brokers and with IP. */
class OpenMxClientTest {
    private static final String ANY_BROKER = "omx://" + Segment.INTERFACE;
    private static final String MAC_OF_A = "02:00:00:00:00:0a";

    @RegisterExtension
    final Lab lab = new Lab();

    private Segment segment;
    private Host a;
    private Host b;

    @BeforeEach
    void makeHosts() {
        segment = lab.segment();
        a = segment.host("a");
        b = segment.host("b");
        a.run("ip", "link", "set", Segment.INTERFACE, "address", MAC_OF_A);
    }

    @Test
    @Extended
    void twoBrokersAndAClientShareAnInterfaceAndOnlyOneRefusesForAClosedEndpoint() {
        Host twin = a.twin("twin");
        Child first = startBroker(a);
        Child second = startBroker(twin);
        Child subscriber = a.sub("--url", ANY_BROKER + "/twin", "news", "--count", "2");
        a.awaitPeers(List.of(twin));

        b.weft("pub", "--url", ANY_BROKER + "/a", "news", "by name").awaitSuccess();
        // The packet type is at bit 128, and the endpoint that is asked for or refused follows it.
        segment.count("requests", b, "@ll,128,16 0x2407");
        segment.count("nacks", a, "@ll,128,16 0x2c07");
        Child refused = b.weft("pub", "--url", ANY_BROKER + "/" + MAC_OF_A + "?endpoint=7", "news", "lost");
        assertThat(Outcomes.onlyErrorLine(refused, 1)).contains("No Weft broker runs at", "endpoint=7");
        b.weft("pub", "--url", ANY_BROKER + "/" + MAC_OF_A + "?endpoint=30", "news", "by address")
                .awaitSuccess();

        assertThat(subscriber.awaitSuccess().output().lines()).containsExactlyInAnyOrder("by name", "by address");
        long requests = segment.counted("requests").frames();
        Wait.patiently("the nacks").until(() -> segment.counted("nacks").frames() >= requests);
        assertThat(segment.counted("nacks").frames()).isPositive().isEqualTo(requests);
        List.of(first, second).forEach(Outcomes::assertNoStackTrace);
    }

    @Test
    void serviceReceivesByOpenMxWhatAnotherSendsByTcpOnTheSameInterface() {
        String tcp = "tcp://192.0.2.1:7400";
        a.run("ip", "address", "add", "192.0.2.1/24", "dev", Segment.INTERFACE);
        b.run("ip", "address", "add", "192.0.2.2/24", "dev", Segment.INTERFACE);
        segment.count("ipFromB", b, "ether type ip");
        segment.count("omxFromA", a, "ether type 0x86df");
        Child broker = a.broker("--interface", Segment.INTERFACE, "--listen", tcp, "--insecure")
                .awaitLog("ready");
        List<String> flags = List.of(Host.ADD_OPENS, "--enable-native-access=ALL-UNNAMED");
        Child receiver = b.withOpenMx(ANY_BROKER)
                .service(Host.JDK, flags, Receiver.class, 1, "small:max", "large:max")
                .awaitLog("subscribed");

        Child sender = b.with("WEFT_URL", tcp).sender(1, "small:200:10000", "large:1000000:5");
        sender.awaitCount("small", 10_000);
        sender.awaitCount("large", 3);
        sender.cue().awaitSuccess();

        for (String subject : List.of("small", "large")) {
            assertThat(receiver.awaitCount(subject, sender.count(subject))).isEqualTo(sender.count(subject));
        }
        assertThat(segment.counted("ipFromB").bytes()).isGreaterThan(4_000_000);
        assertThat(segment.counted("omxFromA").bytes()).isGreaterThan(4_000_000);
        assertThat(receiver.cue().cue().awaitSuccess().errors().lines())
                .as("the SDK prints nothing")
                .hasSize(1);
        Outcomes.assertNoStackTrace(broker);
    }

    private static Child startBroker(Host host) {
        return host.broker("--interface", Segment.INTERFACE, "--insecure").awaitLog("ready");
    }
}
