package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DropReportTest {
    @Test
    void dropsShareALineAndNoneIsLeftUntold() {
        List<String> lines = new ArrayList<>();
        List<Runnable> due = new ArrayList<>();
        try (var report = new DropReport(lines::add, due::add)) {
            report.add(2);
            report.add(3);
            assertThat(due).hasSize(1);
            due.removeFirst().run();
            report.add(1);
        }
        due.removeFirst().run();
        assertThat(lines)
                .containsExactly(
                        "The output is too slow: dropped 5 messages, 5 in all.",
                        "The output is too slow: dropped 1 message, 6 in all.");
    }
}
