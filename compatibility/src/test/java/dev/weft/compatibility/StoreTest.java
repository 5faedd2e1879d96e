package dev.weft.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A stopped broker's {@code --data}, and a backup of its stream. */
class StoreTest {
    static final String DATA = "data.zip";
    static final String BACKUP = "backup.weft.gz";

    @TempDir
    Path scratch;

    static void make(Path scratch, Path data, Path backup) throws IOException {
        try (Site site = Site.in(scratch)) {
            Orders.begin(site.weft.streams(), Orders.SPEC);
            Orders.fill(site.weft.streams());
            site.weft.streams().backup(Orders.NAME, scratch.resolve("backup")).block(Site.LIMIT);
        }
        Fixtures.pack(scratch.resolve("data"), data);
        Fixtures.compress(Files.readAllBytes(scratch.resolve("backup")), backup);
    }

    static List<Path> directories() throws IOException {
        return Fixtures.all(DATA);
    }

    static List<Path> backups() throws IOException {
        return Fixtures.all(BACKUP);
    }

    @ParameterizedTest
    @MethodSource("directories")
    void aBrokerCarriesOnWithTheDirectory(Path fixture) throws IOException {
        Fixtures.unpack(fixture, Files.createDirectory(scratch.resolve("data")));

        try (Site site = Site.in(scratch)) {
            Orders.assertWhole(site.weft.streams(), Orders.SPEC);
            Orders.assertIdIsKnown(site.weft.streams());
        }
    }

    @ParameterizedTest
    @MethodSource("backups")
    void theBackupIsRestored(Path fixture) throws IOException {
        Path backup = Files.write(scratch.resolve("backup"), Fixtures.expand(fixture));

        try (Site site = Site.in(scratch)) {
            site.weft.streams().restore(backup).block(Site.LIMIT);

            Orders.assertWhole(site.weft.streams(), Orders.SPEC);
        }
    }
}
