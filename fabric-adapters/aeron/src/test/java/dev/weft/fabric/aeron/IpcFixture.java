package dev.weft.fabric.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.tck.FabricContract;
import dev.weft.fabric.tck.Node;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A directory that does not exist yet, and nodes that are closed after the test. */
@Timeout(180)
abstract class IpcFixture {
    private final List<Node> nodes = new ArrayList<>();

    Path scratch;
    Layout layout;
    FabricUrl url;

    static FabricUrl urlOf(Path directory) {
        return new FabricUrl("ipc", directory.toString());
    }

    @BeforeEach
    void chooseDirectory(@TempDir Path temporary) throws Exception {
        scratch = temporary.toRealPath();
        layout = new Layout(scratch.resolve("weft"));
        url = urlOf(layout.root());
    }

    @AfterEach
    void closeNodes() {
        CloseHelper.closeAll(nodes);
    }

    Node node() {
        return node(new IpcProvider());
    }

    Node node(FabricProvider provider) {
        var node = new Node(provider, FabricContract::mixedLength);
        nodes.add(0, node);
        return node;
    }

    Node broker() {
        Node broker = node();
        broker.listen(url);
        return broker;
    }

    File[] logs() {
        return layout.logs().toFile().listFiles();
    }

    /** Opens a link, and sends frames over it both ways. */
    void assertServes(Node broker, int linkIndex, FabricUrl at) {
        var client = node().connect(at).awaitOpen();
        client.send(100);
        broker.accepted(linkIndex).send(100);
        broker.accepted(linkIndex).awaitReceived(100);
        client.awaitReceived(100);
        assertThat(client.closeReason()).isNull();
    }
}
