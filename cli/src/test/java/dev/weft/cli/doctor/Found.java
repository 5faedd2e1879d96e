package dev.weft.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.cli.doctor.Finding.Status;
import java.util.List;

/** Assertions about findings. */
final class Found {
    static final Account ANN = new Account("ann", 1000, 100, List.of(100L));

    private Found() {}

    static void assertFound(List<Finding> findings, Status status, String detail, String command) {
        assertThat(findings).hasSize(1);
        assertFound(findings.getFirst(), status, detail, command);
    }

    /** Also that there is a fix if, and only if, something is wrong. */
    static void assertFound(Finding finding, Status status, String detail, String command) {
        assertThat(finding.status()).as("%s", finding).isEqualTo(status);
        assertThat(finding.detail()).contains(detail);
        assertThat(finding.command()).isEqualTo(command);
        assertThat(finding.fix().isEmpty())
                .as("%s", finding)
                .isEqualTo(status == Status.OK || status == Status.NOT_CHECKED);
    }
}
