package dev.weft.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.tck.FabricContract;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Prerequisites;
import dev.weft.fabric.tck.Probe;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The contract on one provider, over loopback, and what else must hold on each. */
abstract class OfiContract extends FabricContract {
    private final String provider;

    OfiContract(String provider) {
        this.provider = provider;
    }

    @BeforeAll
    static void requireLibrary() {
        try {
            OfiProvider.libraryVersion();
        } catch (FabricException e) {
            Prerequisites.require(false, e.getMessage());
        }
        String major = System.getProperty("weft.test.libfabric.major");
        if (major != null) {
            assertThat(OfiProvider.libraryVersion()).startsWith(major + ".");
        }
    }

    @Override
    protected FabricProvider provider() {
        return new OfiProvider();
    }

    @Override
    protected FabricUrl listenUrl() {
        return FabricUrl.parse("ofi://127.0.0.1:0?provider=" + provider);
    }

    @Override
    protected FabricUrl nobodyUrl() {
        try (Node node = node()) {
            return node.listen(listenUrl());
        }
    }

    @Test
    void endsThatHaveForgottenEachOtherLinkAgain() {
        Node listener = node();
        FabricUrl url = listener.listen(listenUrl());
        Node connector = node();
        for (int i = 0; i < Integer.getInteger("rounds", 10); i++) {
            Probe near = connector.connect(url).awaitOpen();
            Probe far = listener.accepted(i);
            near.send(100);
            far.send(100);
            far.awaitReceived(100);
            (i % 2 == 0 ? near : far).close();
            if (i % 4 < 2) {
                (i % 2 == 0 ? far : near).awaitClosed();
            }
        }
    }

    /**
     * The ends take turns, and more is asked for than a socket holds, so the last transfer is half done. Were that a read, the tcp
     * provider of libfabric 1.17.0 would take the process down.
     */
    @Test
    void fabricThatClosesInTheMiddleOfATransferHarmsNobody() throws InterruptedException {
        Node listener = node();
        FabricUrl url = listener.listen(listenUrl());
        Node connector = node();
        var senders = new ArrayList<Probe>();
        for (int i = 0; i < 16; i++) {
            connector.connect(url).awaitOpen();
            senders.add(listener.accepted(i));
        }
        connector.pause();
        senders.forEach(sender -> sender.send(Integer.MAX_VALUE));
        for (Node turn : List.of(listener, connector, listener, connector)) {
            turn.resume();
            Thread.sleep(100);
            turn.pause();
        }
        connector.close();

        listener.resume();
        senders.forEach(Probe::awaitClosed);
        node().connect(url).send(100);
        listener.accepted(senders.size()).awaitReceived(100);
    }

    /** Brokers that share a list of peers do this. */
    @Test
    void fabricReachesItself() {
        Node node = node();
        Probe near = node.connect(node.listen(listenUrl())).awaitOpen();
        near.send(100);
        node.accepted(0).awaitReceived(100);
        near.close();
        node.accepted(0).awaitClosed();
    }
}
