package dev.weft.fabric.tck;

import dev.weft.fabric.Internal;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/** Skips a test that this machine cannot run. Where {@code CI=true} it fails the test, so that no skip goes unseen. */
@Internal
public final class Prerequisites {
    private Prerequisites() {}

    /** Goes on only if the condition is met. The reason says what is missing. */
    public static void require(boolean met, String reason) {
        if (!met && "true".equals(System.getenv("CI"))) {
            Assertions.fail("CI must run every test, but: " + reason);
        }
        Assumptions.assumeTrue(met, reason);
    }

    /** Finds a program on the PATH, or in the sbin directories that an ordinary user's PATH lacks. */
    public static Path requireProgram(String name) {
        String path = System.getenv().getOrDefault("PATH", "");
        var found = Stream.concat(Arrays.stream(path.split(File.pathSeparator)), Stream.of("/usr/sbin", "/sbin"))
                .map(directory -> Path.of(directory, name))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
        require(found.isPresent(), "the program '" + name + "' is not installed");
        return found.orElseThrow();
    }
}
