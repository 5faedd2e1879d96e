package dev.weft.system;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.cli.Main;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The launcher starts from the class-data archive, and does as well without. How fast it starts is not tested. */
class StartUpTest {
    private static final String ARCHIVED = " source: shared objects file";

    @RegisterExtension
    final Lab lab = new Lab();

    private Path copy;
    private Path archive;

    @BeforeEach
    void copyTheBuild() throws IOException {
        copy = lab.file("a copy");
        archive = copy.resolve("cli/target/weft.jsa");
        Files.createDirectories(archive.getParent());
        for (String file : List.of("weft", "cli/target/weft.jar", "cli/target/weft.jsa")) {
            Files.copy(Lab.ROOT.resolve(file), copy.resolve(file), COPY_ATTRIBUTES);
        }
        Files.createSymbolicLink(copy.resolve("build"), Lab.ROOT.resolve("build"));
        lab.localHost()
                .run(
                        "cp",
                        "-Rp",
                        Lab.ROOT + "/cli/target/lib",
                        archive.getParent().toString());
        assertThat(archive.toFile().setWritable(true)).isTrue();
    }

    @Test
    void brokerAndClientLoadTheirClassesFromTheArchive() throws IOException {
        Host host = lab.localHost();
        host.with("WEFT_JAVA_OPTS", logTo("broker")).broker().awaitLog("ready");

        host.with("WEFT_JAVA_OPTS", logTo("pub")).weft("pub", "a", "b").awaitSuccess();

        assertArchived("broker", "dev.weft.broker.Broker");
        assertThat(Files.readAllLines(lab.file("broker")))
                .as("what only a broker with NATS or HTTP needs")
                .noneMatch(line -> line.contains(" dev.weft.nats.") || line.contains(" io.netty."));
        assertArchived("pub", "dev.weft.client.Weft");
        assertArchived("pub", "picocli.CommandLine");
    }

    @Test
    void aDamagedArchiveIsIgnored() throws IOException {
        assertThat(startsFromArchive("")).isTrue();
        try (var file = new RandomAccessFile(archive.toFile(), "rw")) {
            file.seek(file.length() / 4);
            file.write("damage".repeat(1000).getBytes(US_ASCII));
            assertThat(startsFromArchive("")).as("overwritten").isFalse();
            file.setLength(file.length() / 2);
            assertThat(startsFromArchive("")).as("cut short").isFalse();
        }
        Files.delete(archive);
        assertThat(startsFromArchive("")).as("missing").isFalse();
    }

    @Test
    void theArchiveServesAnotherCollectorAndNoOtherBuild() throws IOException {
        assertThat(startsFromArchive("-XX:+UseG1GC")).isTrue();
        assertThat(startsFromArchive("-XX:+UseZGC")).as("with wider pointers").isFalse();

        Files.setLastModifiedTime(copy.resolve("cli/target/weft.jar"), FileTime.from(Instant.EPOCH));

        assertThat(startsFromArchive("")).isFalse();
    }

    /** The copy must work, and in silence, either way. */
    private boolean startsFromArchive(String flags) throws IOException {
        Files.deleteIfExists(lab.file("version"));
        Child weft = lab.localHost()
                .with("WEFT_JAVA_OPTS", flags + " " + logTo("version"))
                .start("copy", List.of(copy.resolve("weft").toString(), "--version"));

        assertThat(weft.awaitSuccess().output()).matches("weft \\S+\n");
        assertThat(weft.errors()).isEmpty();
        return isArchived("version", Main.class.getName());
    }

    private void assertArchived(String log, String className) throws IOException {
        assertThat(isArchived(log, className))
                .as("%s comes from the archive; see cli/target/train.log", className)
                .isTrue();
    }

    private boolean isArchived(String log, String className) throws IOException {
        return Files.readString(lab.file(log)).contains(" " + className + ARCHIVED);
    }

    private static String logTo(String file) {
        return "-Xlog:class+load:file=" + file;
    }
}
