package dev.weft.system.spring;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A PostgreSQL server on a host's own loopback, whose user {@code ledger} needs no password. */
final class Postgres {
    /** Where Debian keeps the programs of each version. */
    private static final Path DEBIAN = Path.of("/usr/lib/postgresql");

    private final Host host;
    private final Path programs;
    private final Path data;
    private Child server;

    Postgres(Host host, Path data) throws IOException {
        // It refuses to run as root, and after a kill its shared memory goes with the namespace.
        this.host = host.through("unshare", "--map-user=1", "--map-group=1", "--ipc");
        this.data = data;
        try (Stream<Path> versions = Files.isDirectory(DEBIAN) ? Files.list(DEBIAN) : Stream.empty()) {
            programs = versions.map(version -> version.resolve("bin"))
                    .filter(bin -> Files.exists(bin.resolve("initdb")))
                    .findAny()
                    .orElseGet(() -> Prerequisites.requireProgram("initdb").getParent());
        }
        this.host.run(
                programs + "/initdb", "--no-sync", "--no-locale", "--auth=trust", "--username=ledger", data.toString());
        start();
    }

    String sql(String statement) {
        return host.run(programs + "/psql", "-XAtq", "-h", "127.0.0.1", "-U", "ledger", "-c", statement, "postgres")
                .strip();
    }

    /** Kills all its processes, and starts it again. */
    void crash() {
        List<ProcessHandle> backends = server.signal("STOP").descendants();
        backends.forEach(ProcessHandle::destroyForcibly);
        server.kill();
        start();
    }

    private void start() {
        server = host.start(
                        "postgres",
                        List.of(
                                programs + "/postgres",
                                "-D",
                                data.toString(),
                                "--listen_addresses=127.0.0.1",
                                "--unix_socket_directories=",
                                "--dynamic_shared_memory_type=mmap"))
                .awaitLog("ready to accept connections");
    }
}
