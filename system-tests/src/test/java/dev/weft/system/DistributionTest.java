package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What users get: the archive, and the BOM. */
class DistributionTest {
    private static final String VERSION = System.getProperty("weft.version");
    private static final Pattern ARTIFACT = Pattern.compile("<artifactId>(.*?)</artifactId>");

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void theArchiveRunsElsewhereThroughALinkAndWritesNothing() throws IOException {
        Host host = lab.localHost().with("WEFT_NO_BUILD", "0");
        Path place = Files.createDirectory(lab.file("a place"));
        host.run("tar", "-xzf", Lab.ROOT + "/distribution/target/weft-" + VERSION + ".tar.gz", "-C", place.toString());
        Path home = place.resolve("weft-" + VERSION);
        String weft = Files.createSymbolicLink(lab.file("linked"), home.resolve("bin/weft"))
                .toString();
        String unpacked = host.run("find", home.toString(), "-printf", "%p %T@\\n");

        host.start("broker", List.of(weft, "broker", "--dir", host.directory().toString()))
                .awaitLog("ready");
        Child sub =
                host.start("sub", List.of(weft, "sub", "news", "--count", "1")).awaitLog("subscribed");
        host.start("pub", List.of(weft, "pub", "news", "hello")).awaitSuccess();

        assertThat(sub.awaitSuccess().output()).isEqualTo("hello\n");
        assertThat(host.run("find", home.toString(), "-printf", "%p %T@\\n")).isEqualTo(unpacked);
        assertThat(List.of("LICENSE", "README.md", "docs/services/sdk.md"))
                .allSatisfy(file -> assertThat(home.resolve(file)).isNotEmptyFile());
        try (var jar = new JarFile(home.resolve("libexec/weft.jar").toFile())) {
            assertThat(jar.getManifest()
                            .getMainAttributes()
                            .getValue("Class-Path")
                            .split(" "))
                    .allSatisfy(library ->
                            assertThat(home.resolve("libexec").resolve(library)).exists());
        }
    }

    @Test
    void theBomHasEveryInstalledLibraryAndNothingElse() throws IOException {
        var installed = new ArrayList<String>();
        for (String module : matches(Pattern.compile("<module>(.*?)</module>"), Lab.ROOT.resolve("pom.xml"))) {
            Path pom = Lab.ROOT.resolve(module).resolve("pom.xml");
            if (!Files.readString(pom).contains("<maven.install.skip>true")) {
                installed.add(matches(ARTIFACT, pom).get(1)); // The first is its parent.
            }
        }
        Path bom = Lab.ROOT.resolve("bom/target/bom.xml");

        assertThat(matches(ARTIFACT, bom)).containsExactlyInAnyOrderElementsOf(installed);
    }

    private static List<String> matches(Pattern pattern, Path file) throws IOException {
        return pattern.matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
