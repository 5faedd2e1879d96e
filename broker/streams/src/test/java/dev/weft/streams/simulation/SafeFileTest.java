package dev.weft.streams.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.streams.disk.SafeFile;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SafeFileTest {
    private static final Path NAME = Path.of("/state");

    @Test
    void aValueThatWasReadAfterACrashOutlastsAPowerCutDuringTheNextWrite() throws IOException {
        for (int seed = 0; seed < 300; seed++) {
            var disk = new FaultyDisk(new Agenda(seed), Runnable::run);
            new SafeFile(NAME, disk).write(new byte[] {1});
            var file = new SafeFile(NAME, disk);
            file.read();
            writeUntilCrash(file, disk, (byte) 2, seed % 5, false);

            file = new SafeFile(NAME, disk);
            byte seen = file.readAndMend()[0];
            writeUntilCrash(file, disk, (byte) 3, seed / 5 % 5, true);

            assertThat(new SafeFile(NAME, disk).read()).as("seed " + seed).isIn(new byte[] {seen}, new byte[] {3});
        }
    }

    private static void writeUntilCrash(SafeFile file, FaultyDisk disk, byte value, int changes, boolean losesPower)
            throws IOException {
        disk.changesToCrash = changes;
        try {
            file.write(new byte[] {value});
        } catch (FaultyDisk.Crash expected) {
            // The process ends here.
        }
        disk.onCrash(losesPower);
    }
}
