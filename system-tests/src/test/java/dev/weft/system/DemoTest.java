package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The demo runs unattended, shows what it promises, and leaves nothing behind. */
@Order(Order.DEFAULT + 1) // last, among short tests: it gives up on a machine that is busy starting JVMs
class DemoTest {
    private static final Duration LIMIT = Duration.ofMinutes(1);

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void showsTwoHostsAndEndsWithinAMinute() {
        String shown = runToItsEnd(lab.segment().host("a"));

        assertThat(shown).contains("Aeron IPC", "(Open-MX)", "found each other").doesNotContain("one host only");
        assertThat(shown.split("nothing was lost"))
                .as("around three checked streams")
                .hasSize(4);
    }

    @Test
    @Extended
    void showsOneHostWhereNamespacesAreNotAllowed() {
        Host host = lab.segment().host("a");
        host.run("sh", "-c", "echo 0 > /proc/sys/user/max_user_namespaces"); // The limit of the test's own namespace.

        String shown = runToItsEnd(host);

        assertThat(shown).contains("one host only", "namespaces", "Aeron IPC").doesNotContain("(Open-MX)");
        assertThat(shown.split("nothing was lost"))
                .as("around two checked streams")
                .hasSize(3);
    }

    private static String runToItsEnd(Host host) {
        Child demo = host.weft("demo");
        Set<ProcessHandle> started = new HashSet<>();
        Wait.patiently("the demo to end")
                .atMost(LIMIT)
                .pollInterval(Duration.ofMillis(500))
                .until(() -> {
                    started.addAll(demo.descendants());
                    return !demo.isAlive();
                });

        String shown = demo.awaitSuccess().output();
        assertThat(demo.errors()).isEmpty();
        assertThat(started).as("the demo's processes").hasSizeGreaterThan(2).noneMatch(ProcessHandle::isAlive);
        assertThat(shown)
                .containsPattern("[1-9][\\d,]* msg/s")
                .containsPattern("p50 +[\\d,.]+ µs")
                .containsPattern("publisher +[\\d,]+ msg/s +subscriber +[\\d,]+ msg/s");
        return shown;
    }
}
