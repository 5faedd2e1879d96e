package dev.weft.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** The files under {@code fixtures}, which has a directory for each release. */
public final class Fixtures {
    private static final Path ROOT = Path.of("fixtures");
    private static final int PAGE_LENGTH = 4096;

    private Fixtures() {}

    /** The fixture of this name from every release that has one. */
    public static List<Path> all(String name) throws IOException {
        try (Stream<Path> releases = Files.list(ROOT)) {
            List<Path> found = releases.map(release -> release.resolve(name))
                    .filter(Files::exists)
                    .sorted()
                    .toList();
            assertThat(found).as("fixtures named %s", name).isNotEmpty();
            return found;
        }
    }

    /** Where the release that is being built keeps it. */
    static Path next(String name) throws IOException {
        String release = System.getProperty("weft.version").replaceFirst(".*-SNAPSHOT", "unreleased");
        return Files.createDirectories(ROOT.resolve(release)).resolve(name);
    }

    static void compress(byte[] bytes, Path fixture) throws IOException {
        try (var out = new GZIPOutputStream(Files.newOutputStream(fixture))) {
            out.write(bytes);
        }
    }

    static byte[] expand(Path fixture) throws IOException {
        try (var in = new GZIPInputStream(Files.newInputStream(fixture))) {
            return in.readAllBytes();
        }
    }

    static void pack(Path directory, Path fixture) throws IOException {
        try (var out = new ZipOutputStream(Files.newOutputStream(fixture));
                Stream<Path> paths = Files.walk(directory)) {
            for (Path path : paths.skip(1).sorted().toList()) {
                boolean isDirectory = Files.isDirectory(path);
                out.putNextEntry(new ZipEntry(directory.relativize(path) + (isDirectory ? "/" : "")));
                if (!isDirectory) {
                    Files.copy(path, out);
                }
            }
        }
    }

    static void unpack(Path fixture, Path directory) throws IOException {
        try (var in = new ZipInputStream(Files.newInputStream(fixture))) {
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                if (entry.isDirectory()) {
                    Files.createDirectories(directory.resolve(entry.getName()));
                } else {
                    writeSparse(in, directory.resolve(entry.getName()));
                }
            }
        }
    }

    /** Segment files are large, and nearly all zeros. */
    private static void writeSparse(InputStream in, Path file) throws IOException {
        var zeros = new byte[PAGE_LENGTH];
        try (var out = new RandomAccessFile(file.toFile(), "rw")) {
            long length = 0;
            for (byte[] page = in.readNBytes(PAGE_LENGTH); page.length > 0; page = in.readNBytes(PAGE_LENGTH)) {
                if (!Arrays.equals(page, zeros)) {
                    out.seek(length);
                    out.write(page);
                }
                length += page.length;
            }
            out.setLength(length);
        }
    }
}
