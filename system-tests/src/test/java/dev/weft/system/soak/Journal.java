package dev.weft.system.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.system.lab.Child;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.util.List;

/** Follows what a process writes to standard error. */
final class Journal {
    final Child process;
    final String host;
    private long position;

    Journal(Child process, String host) {
        this.host = host;
        this.process = process;
    }

    /** The whole lines that are new. */
    List<String> read() {
        try (var file = new RandomAccessFile(process.errorFile().toFile(), "r")) {
            byte[] bytes = new byte[Math.toIntExact(file.length() - position)];
            file.seek(position);
            file.readFully(bytes);
            int end = bytes.length;
            while (end > 0 && bytes[end - 1] != '\n') {
                end--;
            }
            position += end;
            return new String(bytes, 0, end, UTF_8).lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
