package dev.weft.harness.process;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What to start, and where.
 *
 * @param launcher words such as those that enter a {@link Namespace}. It must replace itself with the program, so that
 *     the process is the program's
 * @param words the program and its arguments
 * @param environment all of it
 * @param directory to work in
 */
public record Command(List<String> launcher, List<String> words, Map<String, String> environment, Path directory) {
    /** In this process's directory, and with none of its Weft settings, which are meant for the user's own broker. */
    public static Command of(List<String> launcher, List<String> words) {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.keySet().removeIf(variable -> variable.startsWith("WEFT_"));
        return new Command(launcher, words, environment, Path.of("").toAbsolutePath());
    }

    /** For a client of the user's own broker. */
    public Command withWeftSettings() {
        return new Command(launcher, words, System.getenv(), directory);
    }
}
