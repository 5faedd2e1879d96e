package dev.weft.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NatsServerTest {
    @Test
    void newestOnThePathIsThePeerWhereverItComes(@TempDir Path root) throws IOException {
        String path = String.join(":", install(root, "2.9.10"), install(root, "2.15.1"), install(root, "2.10.0"));

        assertThat(NatsServer.newest(path).program()).isEqualTo(root + "/2.15.1/nats-server");
        assertThat(NatsServer.newest(path).version()).hasToString("2.15.1");
    }

    private static String install(Path root, String version) throws IOException {
        Path program = Files.createDirectory(root.resolve(version)).resolve("nats-server");
        Files.writeString(program, "#!/bin/sh\necho nats-server: v" + version + "\n");
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
        return program.getParent().toString();
    }
}
