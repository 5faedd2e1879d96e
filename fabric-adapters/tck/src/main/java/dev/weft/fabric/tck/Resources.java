package dev.weft.fabric.tck;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What this process holds at one moment: descriptors, threads, shared mappings, and files under a directory. */
final class Resources {
    private final Path directory;
    private final List<String> held;

    Resources(Path directory) {
        this.directory = directory;
        this.held = list();
    }

    /** Waits until nothing is held beyond what was held at first. */
    void awaitNothingMore() {
        Await.until(() -> {
            List<String> now = list();
            held.forEach(now::remove);
            assertThat(now).as("leaked").isEmpty();
        });
    }

    private List<String> list() {
        var all = new ArrayList<String>();
        for (File descriptor : children(new File("/proc/self/fd"))) {
            String target = targetOf(descriptor);
            if (target.matches("(socket|pipe|anon_inode):.*") || target.startsWith(directory.toString())) {
                all.add("descriptor " + target);
            }
        }
        Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.getName().startsWith("process reaper"))
                .forEach(thread -> all.add("thread " + thread.getName()));
        try {
            Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .map(line -> line.split(" +", 6))
                    .filter(fields -> fields[1].equals("rw-s"))
                    .forEach(fields -> all.add("mapping " + fields[fields.length - 1]));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        addFiles(directory.toFile(), all);
        return all;
    }

    private static void addFiles(File parent, List<String> all) {
        for (File file : children(parent)) {
            all.add("file " + file);
            addFiles(file, all);
        }
    }

    private static List<File> children(File parent) {
        File[] files = parent.listFiles();
        return files == null ? List.of() : List.of(files);
    }

    private static String targetOf(File descriptor) {
        try {
            return Files.readSymbolicLink(descriptor.toPath()).toString();
        } catch (IOException e) {
            return "closed since it was listed";
        }
    }
}
