package dev.weft.harness.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.harness.process.TwoHosts.Host;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TwoHostsTest {
    @Test
    void theHostsAreApartAndJoinedByALinkWithNoAddress() throws Exception {
        try (TwoHosts hosts = create()) {
            assertThat(run(hosts, Host.A, "readlink /proc/self/ns/net"))
                    .startsWith("net:")
                    .isNotEqualTo(run(hosts, Host.B, "readlink /proc/self/ns/net"));
            for (Host host : Host.values()) {
                assertThat(run(hosts, host, "PATH=$PATH:/usr/sbin:/sbin ip address show " + TwoHosts.INTERFACE))
                        .contains("LOWER_UP", "mtu 9000")
                        .doesNotContain("inet");
            }
        }
        assertThat(ProcessHandle.current().children()).isEmpty();
    }

    private static TwoHosts create() {
        try {
            return TwoHosts.create(9000);
        } catch (HarnessException e) {
            assumeTrue("true".equals(System.getenv("CI")), e.getMessage());
            throw e;
        }
    }

    private static String run(TwoHosts hosts, Host host, String script) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(hosts.on(host, List.of("/bin/sh", "-c", script))).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).isZero();
        return output;
    }
}
