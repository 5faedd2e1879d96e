package dev.weft.compatibility;

import dev.weft.protocol.RecordsTest;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes this release's fixtures. Its name keeps it out of the tests: run {@code build/test compatibility MakeFixtures}. */
class MakeFixtures {
    @TempDir
    Path scratch;

    @Test
    void storeAndBackup() throws IOException {
        StoreTest.make(scratch, Fixtures.next(StoreTest.DATA), Fixtures.next(StoreTest.BACKUP));
    }

    @Test
    void replicas() throws IOException {
        ReplicasTest.make(scratch, Fixtures.next(ReplicasTest.FIXTURE));
    }

    @Test
    void keys() throws IOException {
        KeysTest.make(scratch, Fixtures.next(KeysTest.FIXTURE));
    }

    @Test
    void records() throws Exception {
        RecordsTest.make(Fixtures.next(RecordsTest.FIXTURE));
    }

    @Test
    void session() throws Exception {
        SessionTest.make(scratch, Fixtures.next(SessionTest.FIXTURE));
    }

    @Test
    void lane() throws IOException {
        LaneTest.make(Fixtures.next(LaneTest.FIXTURE));
    }
}
