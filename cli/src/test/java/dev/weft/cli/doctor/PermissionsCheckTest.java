package dev.weft.cli.doctor;

import static dev.weft.cli.doctor.Found.ANN;
import static dev.weft.cli.doctor.Found.assertFound;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.cli.doctor.Directory.Access;
import dev.weft.cli.doctor.Directory.Id;
import dev.weft.cli.doctor.Finding.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PermissionsCheckTest {
    private static final Path WANTED = Path.of("/shm/weft");
    private static final Map<String, Long> IDS =
            Map.of("root", 0L, "ann", 1000L, "bob", 1001L, "users", 100L, "ops", 200L);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /shm/weft | WRITE | 2770 | ann  | users | false | OK      | ann can enter  | ''
            /shm/weft | WRITE | 2770 | bob  | users | true  | OK      | ann can enter  | ''
            /shm/weft | WRITE | 2770 | bob  | users | false | WARNING | another user   | sudo chown ann /shm/weft
            /shm/weft | WRITE | 770  | ann  | users | false | WARNING | no setgid      | chmod 2770 /shm/weft
            /shm/weft | WRITE | 770  | ann  | ops   | false | WARNING | no setgid      | sudo chmod 2770 /shm/weft
            /shm/weft | WRITE | 2700 | ann  | users | false | WARNING | to its group   | chmod 2770 /shm/weft
            /shm/weft | WRITE | 2775 | ann  | users | false | WARNING | can look into  | chmod 2770 /shm/weft
            /shm/weft | WRITE | 777  | root | users | true  | FAILURE | can write      | sudo chmod 2770 /shm/weft
            /shm/weft | NONE  | 2770 | bob  | ops   | true  | FAILURE | cannot use     | sudo usermod -aG ops ann
            /shm/weft | NONE  | 700  | bob  | users | true  | FAILURE | cannot use     | sudo chmod 2770 /shm/weft
            /shm/weft | ENTER | 755  | root | root  | false | FAILURE | cannot use     | sudo install -d -o root -g 100 -m 2770 /shm/weft
            /shm      | WRITE | 1777 | root | root  | false | OK      | can make it    | ''
            /shm      | ENTER | 755  | root | root  | false | FAILURE | cannot make    | sudo install -d -o ann -g 100 -m 2770 /shm/weft
            /shm      | NONE  | 700  | root | root  | false | FAILURE | cannot pass    | sudo chmod o+x /shm
            /shm      | NO_DIRECTORY     | 644 | ann | users | false | FAILURE | not a directory | ''
            /shm/weft | READ_ONLY_VOLUME | 770 | ann | users | true  | FAILURE | read-only       | ''
            """)
    void eachFaultHasItsFix(
            Path path,
            Access access,
            String mode,
            String owner,
            String group,
            boolean brokerRuns,
            Status status,
            String detail,
            String command) {
        Directory directory = directory(path, access, Integer.parseInt(mode, 8), owner, group);

        assertFound(new PermissionsCheck(directory, null, ANN).judge(brokerRuns), status, detail, command);
    }

    @Test
    void groupOfTheSettingsMustExistHaveTheUserAndOwnTheDirectory() {
        assertFound(forGroup(02770, new Group("100", true, true)), Status.OK, "ann:users", "");
        assertFound(forGroup(0770, new Group("users", true, true)), Status.FAILURE, "setgid", "chmod 2770 /shm/weft");
        assertFound(forGroup(02770, new Group("ops", true, true)), Status.FAILURE, "ops", "sudo chgrp ops /shm/weft");
        assertFound(
                forGroup(02770, new Group("ops", true, false)), Status.FAILURE, "not in", "sudo usermod -aG ops ann");
        assertFound(forGroup(02770, new Group("ops", false, false)), Status.FAILURE, "no group", "sudo groupadd ops");
    }

    @Test
    void groupsAreLookedUp() throws IOException {
        assertThat(Group.named("100", ANN)).isEqualTo(new Group("100", true, true));
        assertThat(Group.named("0", ANN)).isEqualTo(new Group("0", true, false));
        assertThat(Group.named("weft-no-such-group", ANN).exists()).isFalse();
    }

    @Test
    void directoryWithOtherUsesIsNeverToBeClosed(@TempDir Path shared) throws IOException {
        Files.createFile(shared.resolve("notes.txt"));
        Files.setAttribute(shared, "unix:mode", 0777);

        List<Finding> findings = new PermissionsCheck(Directory.of(shared), null, ANN).judge(false);

        assertFound(findings, Status.FAILURE, "mode 777", "");
        assertThat(findings.getFirst().fix()).endsWith("--dir " + shared.resolve("weft"));
    }

    private static List<Finding> forGroup(int mode, Group group) {
        return new PermissionsCheck(directory(WANTED, Access.WRITE, mode, "ann", "users"), group, ANN).judge(false);
    }

    private static Directory directory(Path path, Access access, int mode, String owner, String group) {
        return new Directory(
                WANTED, path, access, mode, new Id(owner, IDS.get(owner)), new Id(group, IDS.get(group)), false);
    }
}
