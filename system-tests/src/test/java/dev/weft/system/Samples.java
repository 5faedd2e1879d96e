package dev.weft.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.system.lab.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Files to send. */
final class Samples {
    private static final long SEED = 0x86DF;
    private static final int ODD_LINE_EVERY = 50;
    private static final int LONG_LINE_EVERY = 20_011;
    private static final List<String> WORDS =
            List.of("the", "warp", "shuttle", "größer", "naïve", "ткань", "織物", "نسيج", "🧵", "42,", "\t", "\"x\"");

    private Samples() {}

    /**
     * Text from the JDK's sources where they are installed, and seeded prose otherwise. Among it are lines that are
     * empty, very long, not ASCII, or end with a carriage return.
     */
    static Path text(Path file, int lines) throws IOException {
        var random = new Random(SEED);
        Path sources = Host.JDK.resolve("lib/src.zip");
        try (ZipFile zip = Files.isReadable(sources) ? new ZipFile(sources.toFile()) : null;
                var out = Files.newBufferedWriter(file, UTF_8)) {
            var entries = zip == null ? Collections.<ZipEntry>emptyEnumeration() : zip.entries();
            var real = Collections.<String>emptyIterator();
            for (int i = 1; i <= lines; i++) {
                while (!real.hasNext() && entries.hasMoreElements()) {
                    byte[] source = zip.getInputStream(entries.nextElement()).readAllBytes();
                    real = new String(source, UTF_8).lines().iterator();
                }
                if (i % LONG_LINE_EVERY == 0) {
                    out.write(prose(random, random.nextInt(30_000)));
                } else if (i % ODD_LINE_EVERY == 0 || !real.hasNext()) {
                    out.write(prose(random, random.nextInt(20)) + (random.nextInt(4) == 0 ? "\r" : ""));
                } else {
                    out.write(real.next());
                }
                out.write('\n');
            }
        }
        return file;
    }

    static Path binary(Path file, int size) throws IOException {
        byte[] bytes = new byte[size];
        new Random(SEED).nextBytes(bytes);
        return Files.write(file, bytes);
    }

    private static String prose(Random random, int words) {
        return Stream.generate(() -> WORDS.get(random.nextInt(WORDS.size())))
                .limit(words)
                .collect(Collectors.joining(" "));
    }
}
