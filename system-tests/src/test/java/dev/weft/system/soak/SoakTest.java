package dev.weft.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The short form of {@code system-tests/soak}: each kind of fault at least once. */
@Extended
@Order(1)
class SoakTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void fiveHostsPassEveryCheckThroughEachKindOfFault() throws IOException {
        var report = new Report(System.out::println);

        new Soak(lab, report).run(Long.getLong("seed", 1), Duration.ZERO);

        assertThat(report.breaches()).isEmpty();
    }
}
