package dev.weft.fabric.openmx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.openmx.SimulatedBroker.End;
import java.nio.file.Path;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpenMxErrorsTest {
    private static Veth veth;

    @AutoClose
    private final Fabrics fabrics = Fabrics.installed();

    @BeforeAll
    static void makeVeth() {
        veth = new Veth();
    }

    @AfterAll
    static void removeVeth() {
        CloseHelper.close(veth);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    omx://left?endpoint=32         | not an Open-MX URL.*0 to 31
                    omx://left:1                   | no network interface 'left:1'
                    omx://a-name-that-is-too-long  | no network interface 'a-name-that-is-too-long'
                    omx://lo                       | 'lo' is not Ethernet.*use tcp://
                    omx://left/02:00:00:00:00:0b   | another host's address
                    """)
    void placeThatCannotBeListenedAtIsExplained(String url, String message) {
        assertThatThrownBy(() -> fabrics.listen(FabricUrl.parse(url), End::new))
                .isInstanceOf(FabricException.class)
                .hasMessageMatching(".*" + message + ".*");
    }

    @ParameterizedTest
    @CsvSource({
        "omx://left?port=1, not an Open-MX URL",
        "omx://left/02:00, does not end in a host's MAC",
        "omx://left/ff:ff:ff:ff:ff:ff, does not end in a host's MAC",
        "omx://left/02:00:00:00:00:0A?endpoint=1, own address",
        "omx://nope/02:00:00:00:00:0b, no network interface"
    })
    void placeThatCanNeverBeReachedIsExplained(String url, String message) {
        assertThatThrownBy(() -> fabrics.connect(FabricUrl.parse(url), new End()))
                .isInstanceOf(FabricException.class)
                .hasMessageContaining(message);
    }

    @Test
    void secondBrokerOnAnInterfaceTakesAnotherEndpointUnlessItInsistsOnTheFirst() {
        try (var first = Fabrics.installed();
                var second = Fabrics.installed()) {
            first.listen(Veth.LEFT, End::new);
            assertThatThrownBy(() -> first.listen(Veth.LEFT, End::new)).hasMessageContaining("already listens");
            assertThatThrownBy(() -> fabrics.listen(FabricUrl.parse("omx://left?endpoint=31"), End::new))
                    .isInstanceOf(FabricException.class)
                    .hasMessageStartingWith("Open-MX endpoint 31 on 'left' is in use.");
            assertThat(second.listen(Veth.LEFT, End::new)).hasToString("omx://left/" + Veth.LEFT_MAC + "?endpoint=30");
        }
        assertThat(fabrics.listen(Veth.LEFT, End::new)).hasToString("omx://left/" + Veth.LEFT_MAC);
    }

    @Test
    void listenerOnAMissingInterfaceIsWarnedOnce() {
        try (var log = new Warnings()) {
            fabrics.listen(FabricUrl.parse("omx://nope"), End::new);
            for (long second = 0; second < 5; second++) {
                fabrics.poll(second * 1_000_000_000);
            }
            assertThat(log.lines())
                    .singleElement()
                    .asString()
                    .matches("There is no network interface 'nope'. Create it, or name one of these: lo, .*left.*");
        }
    }

    @Test
    void missingCapabilityIsNamed() {
        // A further user namespace has no rights over this network namespace.
        String output = Veth.run(
                "unshare",
                "-U",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Listener.class.getName());
        assertThat(output).contains("Open-MX on 'left' needs CAP_NET_RAW", "--cap-add NET_RAW");
    }

    /** Tries to listen, and prints why it cannot. */
    static final class Listener {
        public static void main(String[] arguments) {
            try (var fabrics = Fabrics.installed()) {
                fabrics.listen(FabricUrl.parse("omx://left"), End::new);
            } catch (FabricException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
