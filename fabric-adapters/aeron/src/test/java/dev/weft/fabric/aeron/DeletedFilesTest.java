package dev.weft.fabric.aeron;

import static dev.weft.fabric.tck.Await.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Peer;
import dev.weft.fabric.tck.Probe;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.IoUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeletedFilesTest extends IpcFixture {
    private static final int STRANGER = 54_321;

    /** More than a link holds, so that its driver must keep moving the limits. */
    private static final int FRAMES = 2_000;

    private final List<String> troubles = new ArrayList<>();
    private long nowNs;

    @ParameterizedTest
    @ValueSource(strings = {"", "weft.sock", "weft.lock", "weft-driver/publications"})
    void newcomersGetInAndOpenLinksCarryOn(String name) {
        Node broker = broker();
        Probe old = node().connect(url).awaitOpen();
        broker.accepted(0);

        deleteAndAwaitRecovery(broker, layout.root().resolve(name));

        assertServes(broker, 1, url);
        old.send(FRAMES);
        broker.accepted(0).send(FRAMES);
        broker.accepted(0).awaitReceived(FRAMES);
        old.awaitReceived(FRAMES);
        assertThatThrownBy(() -> node().listen(url)).hasMessageContaining("Another broker");
        broker.close();
        assertThat(scratch).isEmptyDirectory();
    }

    @Test
    void oldDriverGoesWithItsLastLinkAndLeavesTheNewOnesFiles() {
        Node broker = broker();
        Node old = node();
        old.connect(url).awaitOpen();
        broker.accepted(0);
        deleteAndAwaitRecovery(broker, layout.controlFile());
        assertServes(broker, 1, url);

        old.close();

        until(() ->
                assertThat(Path.of("/proc/self/maps")).content().doesNotContain(layout.controlFile() + " (deleted)"));
        assertThat(logs()).hasSize(2);
    }

    @Test
    void newcomerIsNotKeptWaitingForTheNextCheck() throws IOException {
        try (Fabrics fabrics = listening(url)) {
            pollLater(fabrics);
            delete(layout.controlFile());

            try (var newcomer = SocketChannel.open(StandardProtocolFamily.UNIX)) {
                SocketAddresses.use(layout.socket(), newcomer::connect);
                until(() -> {
                    fabrics.poller().sleep(1);
                    fabrics.poll(nowNs);
                    assertThat(layout.controlFile()).exists();
                });
            }
        }
    }

    @Test
    void directoriesGetTheirModesAgain() throws IOException {
        Path inner = Files.createDirectories(layout.root().resolve("inner"));
        Files.setAttribute(layout.root(), "unix:mode", 0751);
        Files.setAttribute(inner, "unix:mode", 02750);
        try (Fabrics fabrics = listening(urlOf(inner))) {
            delete(layout.root());
            pollLater(fabrics);

            assertThat((int) Files.getAttribute(layout.root(), "unix:mode") & 07777)
                    .isEqualTo(0751);
            assertThat((int) Files.getAttribute(inner, "unix:mode") & 07777).isEqualTo(02750);
            assertThat(troubles).isEmpty();
        }
    }

    @Test
    void groupIsKeptAndAStrangersDirectoryIsNotUsed() throws IOException {
        assumeTrue((int) Files.getAttribute(scratch, "unix:uid") == 0, "Only root can give files away");
        Files.setAttribute(Files.createDirectory(layout.root()), "unix:gid", STRANGER);
        Files.setAttribute(layout.root(), "unix:mode", 02770);
        try (Fabrics fabrics = listening(url)) {
            delete(layout.root());
            Files.setAttribute(Files.createDirectory(layout.root()), "unix:uid", STRANGER);
            pollLater(fabrics);
            assertThat(layout.root()).isEmptyDirectory();
            assertThat(troubles).singleElement().asString().contains("another user's");

            delete(layout.root());
            pollLater(fabrics);

            assertThat(Files.getAttribute(layout.socket(), "unix:gid")).isEqualTo(STRANGER);
            assertThat(troubles).hasSize(2).endsWith("");
        }
    }

    @Test
    void brokerThatHasTakenTheDirectoryKeepsIt() {
        Peer rival;
        try (Fabrics fabrics = listening(url)) {
            delete(layout.root());
            rival = Peer.listening(IpcContractTest.class, url);
            pollLater(fabrics);
            pollLater(fabrics);
        }
        try (rival) {
            assertThat(troubles).singleElement().asString().contains("Another broker");
            node().connect(url).awaitOpen();
        }
    }

    private void deleteAndAwaitRecovery(Node broker, Path path) {
        Object socket = Layout.identity(layout.socket());
        broker.run(() -> delete(path));
        until(() -> assertThat(Layout.identity(layout.socket())).isNotNull().isNotEqualTo(socket));
        broker.run(() -> {}); // the cycle that made it has ended
    }

    /** It runs only when the test polls it. */
    private Fabrics listening(FabricUrl at) {
        var fabrics = new Fabrics(List.of(new IpcProvider()));
        fabrics.listen(at, new FabricListener() {
            @Override
            public LinkHandler onAccept() {
                throw new AssertionError("No link opens here.");
            }

            @Override
            public void onUnreachable(FabricUrl where, String trouble) {
                troubles.add(trouble);
            }
        });
        return fabrics;
    }

    private void pollLater(Fabrics fabrics) {
        nowNs += TimeUnit.SECONDS.toNanos(1);
        fabrics.poll(nowNs);
    }

    private static void delete(Path path) {
        IoUtil.delete(path.toFile(), false);
    }
}
