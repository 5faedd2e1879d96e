package dev.weft.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Reads the text files in which Linux describes itself. One that is missing or forbidden reads as empty. */
final class KernelFiles {
    private static final int MAX_BYTES = 4 * 1024 * 1024;

    private KernelFiles() {}

    static List<String> lines(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(MAX_BYTES), UTF_8).lines().toList();
        } catch (IOException e) {
            return List.of();
        }
    }

    static Optional<String> value(Path file) {
        return lines(file).stream().findFirst().map(String::strip);
    }

    /** The words that follow a label at the start of a line. */
    static List<String> after(String label, List<String> lines) {
        return lines.stream()
                .filter(line -> line.startsWith(label))
                .flatMap(line -> words(line.substring(label.length())).stream())
                .toList();
    }

    static List<String> words(String line) {
        return line.isBlank() ? List.of() : List.of(line.strip().split("\\s+"));
    }
}
