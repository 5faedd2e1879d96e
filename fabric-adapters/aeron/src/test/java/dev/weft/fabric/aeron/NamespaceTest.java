package dev.weft.fabric.aeron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.FabricContract;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Peer;
import dev.weft.fabric.tck.Prerequisites;
import dev.weft.fabric.tck.Probe;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What takes a namespace to test: another network, and a small volume. */
class NamespaceTest extends IpcFixture {
    private static final int MIB = 1024 * 1024;

    @BeforeEach
    void requireNamespaces() throws Exception {
        Prerequisites.requireProgram("unshare");
        var probe = new ProcessBuilder("unshare", "-Urnm", "mount", "-t", "tmpfs", "tmpfs", scratch.toString());
        Prerequisites.require(probe.start().waitFor() == 0, "user namespaces are not allowed");
    }

    @Test
    void clientMayBeInAnotherNetworkNamespace() {
        Node broker = broker();
        try (var peer = Peer.connecting(IpcContractTest.class, url, "unshare", "-Urn")) {
            broker.accepted(0).awaitReceived(10_000);
            assertThat(broker.accepted(0).link().remote())
                    .isEqualTo("process " + peer.process().pid());
        }
    }

    @Test
    void volumeOfDockersDefaultSizeIsSharedOutAndNeverOverrun() throws Exception {
        Path volume = Files.createDirectory(scratch.resolve("volume"));
        Path output = scratch.resolve("output");
        Process child = new ProcessBuilder(
                        "unshare",
                        "-Urm",
                        "sh",
                        "-c",
                        "mount -t tmpfs -o size=64m tmpfs \"$0\" && exec \"$@\" \"$0\"",
                        volume.toString(),
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        OnASmallVolume.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(child.waitFor(150, TimeUnit.SECONDS)).isTrue();
            assertThat(child.exitValue())
                    .as("exit status after: %s", Files.readString(output))
                    .isZero();
        } finally {
            child.destroyForcibly();
        }
    }

    /** Runs where the directory in its argument is an empty volume of 64 MiB. */
    static final class OnASmallVolume {
        public static void main(String[] arguments) throws IOException {
            Path volume = Path.of(arguments[0]);
            var url = urlOf(volume.resolve("weft"));
            try (var broker = new Node(new IpcProvider(), FabricContract::mixedLength);
                    var clients = new Node(new IpcProvider(), FabricContract::mixedLength)) {
                Path ballast = Files.write(volume.resolve("ballast"), new byte[32 * MIB]);
                assertThatThrownBy(() -> broker.listen(url))
                        .isInstanceOf(FabricException.class)
                        .hasMessageContainingAll("too little shared memory", "48.0 MiB", "32.0 MiB", "--shm-size");
                assertThat(volume.resolve("weft")).doesNotExist();
                Files.delete(ballast);

                broker.listen(url);
                assertThat(usedBytes(volume)).as("taken by a broker alone").isLessThan(4 * MIB);
                int admitted = 0;
                Probe newcomer = settled(clients.connect(url));
                for (; newcomer.wasOpened(); newcomer = settled(clients.connect(url))) {
                    admitted++;
                }
                assertThat(newcomer.closeReason()).contains("too little shared memory", "MiB free", "--shm-size");
                assertThat(admitted).as("clients of under 2 MiB each").isGreaterThan(32);

                Files.write(ballast, new byte[(int) volume.toFile().getUsableSpace()]);
                for (int i = 0; i < admitted; i++) {
                    broker.accepted(i).send(1_000);
                }
                for (int i = 0; i < admitted; i++) {
                    Probe accepted = broker.accepted(i);
                    Await.until(() -> assertThat(accepted.sent()).isEqualTo(1_000));
                    accepted.close();
                }
                Files.delete(ballast);
                Await.until(() -> assertThat(usedBytes(volume)).isLessThan(4 * MIB));
                clients.connect(url).awaitOpen();
            }
        }

        private static Probe settled(Probe probe) {
            Await.until(() ->
                    assertThat(probe.wasOpened() || probe.closeReason() != null).isTrue());
            return probe;
        }

        private static long usedBytes(Path volume) {
            File file = volume.toFile();
            return file.getTotalSpace() - file.getFreeSpace();
        }
    }
}
