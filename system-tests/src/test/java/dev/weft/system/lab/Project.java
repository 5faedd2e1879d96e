package dev.weft.system.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A user's Maven project, built on JDK 17 in a directory outside the sources, with this build's artifacts as if they were installed. */
public record Project(Lab lab, Path directory, SpringBoot boot) {
    public Project write(String file, String text) throws IOException {
        Path path = directory.resolve(file);
        Files.createDirectories(path.getParent());
        Files.writeString(path, file.endsWith("pom.xml") ? boot.adapt(text) : text);
        return this;
    }

    /** Takes the poms and sources under a directory of Weft's own. */
    public Project copy(String from) throws IOException {
        Path root = Lab.ROOT.resolve(from);
        try (Stream<Path> all = Files.walk(root)) {
            for (Path file :
                    all.filter(Files::isRegularFile).map(root::relativize).toList()) {
                if (file.toString().matches("(\\w+/)?(pom.xml|src/.*)")) {
                    write(file.toString(), Files.readString(root.resolve(file)));
                }
            }
        }
        return this;
    }

    /** Runs {@code mvn package}. */
    public Project build(String... options) throws IOException {
        List<String> maven = List.of(
                Prerequisites.requireProgram("mvn").toString(),
                "--batch-mode",
                "--no-transfer-progress",
                "-Dmaven.repo.local=" + Installation.create(lab.file("repository")),
                "--file=" + directory.resolve("pom.xml"),
                "package");
        Child build = lab.localHost()
                .with("JAVA_HOME", Jdk17.require().toString())
                .with("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
                .start("mvn", Host.join(maven, options));
        assertThat(build.awaitExit(Wait.PATIENCE.multipliedBy(3)))
                .as(build.output())
                .isZero();
        return this;
    }

    public Path file(String name) {
        return directory.resolve(name);
    }
}
