package dev.weft.streams.storage;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The saved state of each of a stream's consumers, by name. */
public final class ConsumerFiles {
    private static final System.Logger LOG = System.getLogger(ConsumerFiles.class.getName());

    private final Path directory;
    private final Disk disk;
    private final Map<String, byte[]> states = new TreeMap<>();
    private final Map<String, SafeFile> files = new HashMap<>();
    private final Set<String> lost = new HashSet<>();

    ConsumerFiles(Path directory, Disk disk) throws IOException {
        this.directory = Files.createDirectories(directory);
        this.disk = disk;
        for (Path copy : Archives.list(directory)) {
            String name = copy.getFileName().toString().replaceFirst("\\.[01]$", "");
            if (!files.containsKey(name)) {
                byte[] state = file(name).read();
                if (state != null) {
                    states.put(name, state);
                } else if (file(name).hasBothCopies()) { // or else a crash cut off its making
                    lost.add(name);
                    LOG.log(
                            Level.ERROR,
                            "The position in " + copy + " is lost. That consumer stops until it is removed.");
                }
            }
        }
    }

    public Map<String, byte[]> states() {
        return Collections.unmodifiableMap(states);
    }

    /** Whether both copies of its state are damaged. */
    public boolean isLost(String name) {
        return lost.contains(name);
    }

    /** An empty state removes the consumer. */
    public void save(String name, byte[] state) throws IOException {
        if (state.length == 0) {
            file(name).delete();
            states.remove(name);
        } else if (states.containsKey(name)) {
            file(name).write(state);
            states.put(name, state);
        } else {
            file(name).writeBoth(state);
            states.put(name, state);
        }
        lost.remove(name);
    }

    private SafeFile file(String name) {
        return files.computeIfAbsent(name, key -> new SafeFile(directory.resolve(name), disk));
    }
}
