package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Lab;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The benchmark of streams runs and reports. How fast it finds things to be is not tested. */
@Extended
class StreamsBenchTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void givesTheRatiosOfTheChosenLoads() {
        Prerequisites.requireProgram("nats-server");
        String script = Lab.ROOT.resolve("benchmarks/run").toString();
        List<String> command = List.of(
                script,
                "streams",
                "--seconds=0.05",
                "--rounds=1",
                "--warm-up=0.01",
                "--loads=in-flight,one-at-a-time,consume,by-key,kv-put,kv-get",
                "--cases=jetstream,weft-no-sync,weft");

        String report = lab.localHost().start("streams", command).awaitSuccess().output();

        assertThat(report.lines())
                .filteredOn(line -> line.matches(".*\\| (at least|under) .*\\| [\\d.,]+× +\\| (met|NOT MET) +\\|"))
                .hasSize(6);
    }
}
