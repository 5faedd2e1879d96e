package dev.weft.cli.doctor;

import static dev.weft.cli.doctor.Found.ANN;
import static dev.weft.cli.doctor.Found.assertFound;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.cli.doctor.Finding.Status;
import dev.weft.streams.StoreSettings;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoresCheckTest {
    @TempDir
    private Path files;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            WRITE            | ext4  | 512  | 0   | OK      | /data is on ext4, which has 512 MiB free.
            WRITE            | ext4  | 511  | 0   | WARNING | should have 512 MiB
            WRITE            | xfs   | 900  | 500 | WARNING | should have 1016 MiB
            WRITE            | ext4  | 16   | 0   | FAILURE | publishes are refused
            WRITE            | tmpfs | 9000 | 0   | WARNING | end with the host's uptime
            ENTER            | ext4  | 9000 | 0   | FAILURE | ann cannot keep streams in /data (root:root, mode 755)
            READ_ONLY_VOLUME | ext4  | 9000 | 0   | FAILURE | cannot keep streams
            """, quoteCharacter = '"')
    void dataNeedsAWritableDiskWithRoom(
            Directory.Access access, String type, long freeMib, long logMib, Status status, String detail) {
        Path data = Path.of("/data");
        var root = new Directory.Id("root", 0);
        var directory = new Directory(data, data, access, 0755, root, root, false);

        assertFound(
                StoresCheck.judge(directory, new Volume(data, type, 1L << 40, freeMib << 20), logMib << 20, ANN),
                status,
                detail,
                "");
    }

    @Test
    void aStorageBrokerNeedsALinkThatAnswersToEachOfTheOthers() {
        assertFound(examine(report(link("b", true), link("c", true))), Status.OK, "answer in the mesh", "");
        assertFound(examine(report(link("b", true), link("c", false))), Status.WARNING, "no link to c,", "");
        assertFound(examine(null), Status.NOT_CHECKED, "the broker a", "");
        assertThat(files).isEmptyDirectory();
    }

    private Finding examine(Report report) {
        var store = new StoreSettings(files.resolve("data"), files, List.of("a", "b", "c"), 0, 1);
        return StoresCheck.examine(List.of(store), report, ANN).getLast();
    }

    private static Report report(LinkReport... links) {
        return new Report(
                "a",
                "weft",
                0,
                false,
                null,
                null,
                List.of(),
                List.of(),
                List.of(),
                List.of(links),
                List.of(),
                List.of(),
                0);
    }

    private static LinkReport link(String peer, boolean answering) {
        return new LinkReport(peer, "tcp", "there", true, "", answering, 1, 0, 0, -1, 0, 0, 0, 0);
    }
}
