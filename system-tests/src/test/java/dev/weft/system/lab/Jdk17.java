package dev.weft.system.lab;

import dev.weft.fabric.tck.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the oldest JDK that services may use. */
public final class Jdk17 {
    private Jdk17() {}

    public static Path require() throws IOException {
        Optional<Path> jdk = find();
        Prerequisites.require(jdk.isPresent(), "no JDK 17 is in JAVA_HOME, /usr/lib/jvm or beside the JDK 25");
        return jdk.orElseThrow();
    }

    public static Optional<Path> find() throws IOException {
        List<Path> homes = new ArrayList<>();
        Optional.ofNullable(System.getenv("JAVA_HOME")).map(Path::of).ifPresent(homes::add);
        for (Path parent : List.of(Host.JDK.getParent(), Path.of("/usr/lib/jvm"))) {
            if (Files.isDirectory(parent)) {
                try (Stream<Path> list = Files.list(parent)) {
                    list.sorted().forEach(homes::add);
                }
            }
        }
        for (Path home : homes) {
            Path release = home.resolve("release");
            if (Files.isExecutable(home.resolve("bin/javac"))
                    && Files.isReadable(release)
                    && Files.readString(release).contains("JAVA_VERSION=\"17")) {
                return Optional.of(home);
            }
        }
        return Optional.empty();
    }
}
