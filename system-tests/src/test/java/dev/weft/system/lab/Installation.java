package dev.weft.system.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A throw-away local repository for Maven: this build's artifacts as installed, and links to the user's for all others. */
final class Installation {
    private static final String VERSION = System.getProperty("weft.version");

    private Installation() {}

    static Path create(Path repository) throws IOException {
        Path usual = Path.of(System.getProperty("localRepository"));
        linkAllBut("dev", usual, repository);
        linkAllBut("weft", usual.resolve("dev"), repository.resolve("dev"));

        Path parent = Lab.ROOT.resolve("pom.xml");
        install(repository, "weft-parent", parent, ".pom");
        for (String module : elements("module", parent)) {
            Path pom = Lab.ROOT.resolve(module).resolve("pom.xml");
            if (elements("maven.install.skip", pom).isEmpty()
                    && elements("packaging", pom).isEmpty()) {
                String artifact = elements("artifactId", pom).get(1); // The first is its parent.
                String jar = elements("finalName", pom).stream().findAny().orElse(artifact + "-" + VERSION);
                install(repository, artifact, pom, ".pom");
                install(repository, artifact, pom.resolveSibling("target/" + jar + ".jar"), ".jar");
            }
        }
        return repository;
    }

    private static void linkAllBut(String name, Path from, Path to) throws IOException {
        Files.createDirectories(to);
        if (Files.isDirectory(from)) {
            try (Stream<Path> entries = Files.list(from)) {
                for (Path entry : entries.filter(e -> !e.endsWith(name)).toList()) {
                    Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
                }
            }
        }
    }

    private static void install(Path repository, String artifact, Path file, String extension) throws IOException {
        Path directory = Files.createDirectories(repository.resolve("dev/weft/" + artifact + "/" + VERSION));
        Files.createSymbolicLink(directory.resolve(artifact + "-" + VERSION + extension), file);
    }

    private static List<String> elements(String name, Path pom) throws IOException {
        return Pattern.compile("<" + name + ">(.*?)</")
                .matcher(Files.readString(pom))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
