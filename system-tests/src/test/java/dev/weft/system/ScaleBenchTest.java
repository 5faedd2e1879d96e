package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The benchmark of scale runs and reports. How fast it finds things to be is not tested. */
@Extended
class ScaleBenchTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void fillsEveryRowAndFindsQuietClientsSmall() {
        String script = Lab.ROOT.resolve("benchmarks/run").toString();
        List<String> command = List.of(script, "scale", "--subscriptions", "100", "--clients", "10", "--rounds", "1");

        String report = lab.localHost()
                .with("WEFT_JAVA_OPTS", String.join(" ", Host.ARCHIVE))
                .start("scale", command)
                .awaitSuccess()
                .output();

        assertThat(report.lines())
                .filteredOn(line -> line.matches(".*\\d to \\d.*"))
                .hasSize(4);
        assertThat(report).containsPattern("under 2.5× +\\| [\\d.]+× +\\| (met|NOT MET)");
        assertThat(Double.parseDouble(report.replaceAll("(?s).*quiet clients.* ([\\d.]+) \\|\\s*", "$1")))
                .as("MiB for each client")
                .isBetween(0.1, 2.0);
    }
}
