package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The broker's standard error is a full pipe that nobody reads. */
class UnreadLogTest {
    private static final String INTO_A_FULL_PIPE = """
            mkfifo "$0.$$"; exec 9<>"$0.$$"
            dd if=/dev/zero of="$0.$$" bs=4096 oflag=nonblock 2>/dev/null
            exec "$@" 2>&9
            """;

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void itRoutesStopsOnSigtermAndExitsWhenItFails() throws IOException {
        Host host = lab.localHost();
        Host unread = host.through("sh", "-c", INTO_A_FULL_PIPE, lab.file("log").toString());
        Path config = Files.writeString(lab.file("weft.yaml"), """
                weft.permissions: [{identity: '*', publish: {allow: [open]}, subscribe: {allow: [open]}}]
                """);
        Child broker = unread.broker("--config", config.toString());
        Wait.patiently("the broker's socket")
                .until(() -> Files.exists(host.directory().resolve("weft.sock")));
        Child sub = host.sub("open", "--count", "1");
        Child secondOfItsDirectory = unread.broker();

        Child denied = host.weft("pub", "closed", "one line for the log");
        assertThat(denied.awaitExit()).isOne();
        assertThat(denied.errors()).contains("denied");
        host.weft("pub", "open", "after").awaitSuccess();

        assertThat(sub.awaitSuccess().output()).isEqualTo("after\n");
        assertThat(secondOfItsDirectory.awaitExit()).isOne();
        broker.signal("TERM").awaitSuccess();
    }
}
