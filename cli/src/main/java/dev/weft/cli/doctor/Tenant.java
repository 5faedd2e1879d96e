package dev.weft.cli.doctor;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A broker or partition, as a user of a volume.
 *
 * @param linkBytes what its links and lanes take now. A broker that starts deletes those of one that was killed
 */
record Tenant(int maxClients, boolean running, long linkBytes) {
    private static final int DEPTH = 2;
    private static final int MAX_FILES = 100_000;

    static Tenant of(Path directory, int maxClients, boolean running) {
        try (Stream<Path> all = Files.walk(directory.resolve("weft-driver"), DEPTH)) {
            // The control file is nearly all holes.
            List<File> files = all.limit(MAX_FILES)
                    .filter(file -> !file.endsWith("cnc.dat") && Files.isRegularFile(file))
                    .map(Path::toFile)
                    .toList();
            return new Tenant(
                    maxClients, running, files.stream().mapToLong(File::length).sum());
        } catch (IOException | UncheckedIOException e) {
            return new Tenant(maxClients, running, 0);
        }
    }
}
