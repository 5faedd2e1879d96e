package dev.weft.fabric.aeron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Peer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DirectoryTest extends IpcFixture {
    @Test
    void noBrokerIsToldWithTheRemedy() {
        assertThat(node().connect(url).awaitClosed())
                .startsWith("No broker is running at " + layout + ". Start one with 'weft broker' or");
    }

    @Test
    void whatAKilledBrokerLeftIsNoBroker() {
        Peer.listening(IpcContractTest.class, url).kill();
        assertThat(layout.socket()).exists();
        assertThat(node().connect(url).awaitClosed()).startsWith("No broker is running");
    }

    @Test
    void secondBrokerIsRefusedInThisJvmAndThenInAnother() throws IOException {
        Node first = broker();
        Path alias = Files.createSymbolicLink(scratch.resolve("alias"), layout.root());
        assertThatThrownBy(() -> node().listen(urlOf(alias)))
                .isInstanceOf(FabricException.class)
                .hasMessageStartingWith("Another broker is already running at " + layout);
        assertThatThrownBy(() -> Peer.listening(IpcContractTest.class, url).close())
                .hasMessageContaining("Another broker is already running");
        assertServes(first, 0, urlOf(alias));
    }

    @Test
    void everythingIsOpenToTheGroupAndClosedToOthers() throws IOException {
        assertServes(broker(), 0, url);
        assertThat(logs()).hasSize(2);
        try (var files = Files.walk(layout.root())) {
            for (Path file : files.toList()) {
                String mode = Integer.toOctalString((int) Files.getAttribute(file, "unix:mode") & 07777);
                assertThat(mode).as("mode of %s", file).isEqualTo(Files.isDirectory(file) ? "2770" : "660");
            }
        }
    }

    @Test
    void directoryThatWasThereKeepsItsModeAndItsFiles() throws IOException {
        Path theirs = Files.createDirectories(layout.root().resolve("aeron"));
        Files.setAttribute(layout.root(), "unix:mode", 0700);
        broker().close();
        assertThat(layout.root().toFile().listFiles()).containsExactly(theirs.toFile());
        assertThat((int) Files.getAttribute(layout.root(), "unix:mode") & 07777).isEqualTo(0700);
    }

    @Test
    void clearingDoesNotFollowASymbolicLink() throws IOException {
        Path theirs = Files.createFile(
                Files.createDirectory(scratch.resolve("theirs")).resolve("file"));
        Files.createDirectory(layout.root());
        Files.createSymbolicLink(layout.driver(), theirs.getParent());
        broker().close();
        assertThat(theirs).exists();
    }

    @Test
    void pathTooLongForASocketWorksAndIsRemovedWithItsParents() {
        FabricUrl deep = urlOf(layout.root().resolve("long name ".repeat(20)).resolve("weft"));
        assertThat(node().connect(deep).awaitClosed()).startsWith("No broker is running");
        Node broker = node();
        broker.listen(deep);
        assertServes(broker, 0, deep);
        broker.close();
        assertThat(scratch).isEmptyDirectory();
    }

    @Test
    void relativePathIsRefused() {
        var relative = FabricUrl.parse("ipc://dev/shm/weft");
        assertThatThrownBy(() -> node().listen(relative)).hasMessageContaining("ipc:///dev/shm/weft");
        assertThatThrownBy(() -> node().connect(relative)).hasMessageContaining("ipc:///dev/shm/weft");
    }

    @Test
    void fileInPlaceOfTheDirectoryIsToldWithTheRemedy() throws IOException {
        Files.createFile(layout.root());
        assertThatThrownBy(this::broker)
                .isInstanceOf(FabricException.class)
                .hasMessageContainingAll("is in the way", "Choose a directory");
    }
}
