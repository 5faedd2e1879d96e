package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.services.Receiver;
import dev.weft.system.services.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The usual mistakes each give one line, with the cause and a remedy. */
class ErrorMessageTest {
    private static final int FAILED = 1;
    private static final int WRONG_USAGE = 2;

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void noBrokerRunning() {
        Host host = lab.localHost();

        for (Child client : List.of(
                host.weft("pub", "a", "b"),
                host.weft("sub", "a"),
                host.weft("tap", "a"),
                host.weft("request", "a", "b"),
                host.weft("reply", "a", "--echo"),
                host.weft("peers"))) {
            assertThat(Outcomes.onlyErrorLine(client, FAILED))
                    .contains(host.directory().toString(), "weft broker");
            assertThat(client.output()).isEmpty();
        }
    }

    @Test
    void noRawSocketCapability() {
        Host host = lab.segment().host("a").through("setpriv", "--bounding-set=-net_raw", "--inh-caps=-net_raw");

        Child broker = host.broker("--interface", Segment.INTERFACE, "--insecure");

        assertThat(Outcomes.onlyErrorLine(broker, FAILED))
                .contains("CAP_NET_RAW")
                .containsAnyOf("setcap", "--cap-add");
    }

    @Test
    void unknownInterfaceIsWaitedFor() {
        Host host = lab.segment().host("a");

        Child broker = host.broker("--interface", "nosuch0", "--insecure").awaitLog("ready");

        assertThat(broker.errors().lines().filter(line -> line.contains("no network interface")))
                .singleElement()
                .asString()
                .contains("nosuch0", "Create it", Segment.INTERFACE, "waits");
        host.run("ip", "link", "add", "nosuch0", "up", "type", "veth");
        Outcomes.assertNoStackTrace(broker.awaitLog("now uses"));
    }

    @Test
    void tooLittleSharedMemory() throws IOException {
        Host host = lab.segment().host("a");
        String directory = Files.createDirectory(host.directory()).toString();
        String mount = "mount -t tmpfs -o size=256k tmpfs \"$0\" && exec \"$@\"";

        Child broker =
                host.through("unshare", "--mount", "sh", "-c", mount, directory).broker();

        assertThat(Outcomes.onlyErrorLine(broker, FAILED)).contains(directory, "shared memory", "--shm-size");
    }

    @Test
    void missingJvmFlag() {
        Host host = lab.localHost();
        host.broker().awaitLog("ready");

        Child service = host.service(Host.JDK, List.of(), Receiver.class, 1, "a:max");

        assertThat(Outcomes.onlyErrorLine(service, Service.SDK_ERROR))
                .contains("--add-opens", "java.base/jdk.internal.misc=ALL-UNNAMED");
    }

    @Test
    void badSubject() {
        Host host = lab.localHost();

        assertThat(Outcomes.onlyErrorLine(host.weft("pub", "orders..eu", "x"), WRONG_USAGE))
                .contains("orders..eu", "empty");
        assertThat(Outcomes.onlyErrorLine(host.weft("pub", "orders.*", "x"), WRONG_USAGE))
                .contains("orders.*", "wildcard");
        assertThat(Outcomes.onlyErrorLine(host.weft("sub", "orders.>.eu"), WRONG_USAGE))
                .contains("orders.>.eu", "last");
        assertThat(Outcomes.onlyErrorLine(host.weft("pub", "two\nlines", "x"), WRONG_USAGE))
                .contains("two", "lines");
        assertThat(Outcomes.onlyErrorLine(host.weft("pub", "x".repeat(256), "x"), WRONG_USAGE))
                .contains("255");
    }

    @Test
    void oversizedMessage() throws IOException {
        Host host = lab.localHost();
        host.broker("--max-message", "1MiB").awaitLog("ready");
        Path largest = Samples.binary(lab.file("largest"), 1 << 20);
        Path oversized = Samples.binary(lab.file("oversized"), (1 << 20) + 1);
        Child subscriber = host.sub("files", "--raw", "--count", "1");

        Child refused = host.weft("pub", "files", "--file", oversized.toString());

        assertThat(Outcomes.onlyErrorLine(refused, FAILED))
                .containsAnyOf("1048576", "1 MiB", "1MiB")
                .contains("--max-message");
        host.weft("pub", "files", "--file", largest.toString()).awaitSuccess();
        assertThat(subscriber.awaitSuccess().outputFile()).hasSameBinaryContentAs(largest);
    }
}
