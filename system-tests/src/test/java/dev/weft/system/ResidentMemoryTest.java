package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker's memory follows its budget, and not the garbage that it has made. */
class ResidentMemoryTest {
    private static final int BUDGET_MIB = 256;

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void largeMessagesOfThreeBudgetsNeverTakeTwoAndStopNoThreadForAFullCollection() throws IOException {
        Host host = lab.localHost();
        Child broker = host.with("WEFT_JAVA_OPTS", "-Xmx4g -Xlog:gc:file=" + lab.file("gc.log"))
                .broker("--memory-budget", BUDGET_MIB + "MiB", "--lanes", "false")
                .awaitLog("ready");
        Child receiver = host.receiver(1, "large:max");
        host.sender(1, "large:" + (24 << 20) + ":max");

        receiver.awaitCount("large", 3 * BUDGET_MIB / 24);

        String status = Files.readString(Path.of("/proc/" + broker.pid() + "/status"));
        long peakMib = Long.parseLong(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1")) >> 10;
        assertThat(peakMib).isLessThan(2 * BUDGET_MIB);
        assertThat(lab.file("gc.log")).content().contains("Concurrent").doesNotContain("Pause Full");
    }
}
