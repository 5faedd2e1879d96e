package dev.weft.fabric.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Poller;
import dev.weft.fabric.tck.Crowd;
import dev.weft.fabric.tck.FabricContract;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Prerequisites;
import dev.weft.fabric.tck.Probe;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.ServiceLoader;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TcpFabricTest extends FabricContract {
    @Override
    protected FabricProvider provider() {
        return ServiceLoader.load(FabricProvider.class).findFirst().orElseThrow();
    }

    @Override
    protected FabricUrl listenUrl() {
        return FabricUrl.parse("tcp://127.0.0.1:0");
    }

    @Override
    protected FabricUrl nobodyUrl() {
        try (Node node = node()) {
            return node.listen(listenUrl());
        }
    }

    @Test
    void nobodyListeningIsToldWithTheRemedy() {
        FabricUrl url = nobodyUrl();
        assertThat(node().connect(url).awaitClosed())
                .startsWith("No broker is listening at " + url + ". Start one with");
    }

    @Test
    void aLinkToANameTellsTheAddressThatItReached() {
        String url = node().listen(listenUrl()).toString();
        Probe probe = node().connect(FabricUrl.parse(url.replace("127.0.0.1", "localhost")));
        assertThat(probe.awaitOpen().link().remote()).isEqualTo(url);
    }

    @Test
    void portInUseIsToldWithTheRemedy() {
        FabricUrl taken = node().listen(listenUrl());
        assertThatThrownBy(() -> node().listen(taken))
                .isInstanceOf(FabricException.class)
                .hasMessageContainingAll(taken.toString(), "in use", "choose another");
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "localhost:", "localhost:65536", "localhost:0", "::1:80", "a b:1", ":80"})
    void addressThatCanNeverWorkIsRefused(String address) {
        assertThatThrownBy(() -> node().connect(new FabricUrl("tcp", address)))
                .isInstanceOf(FabricException.class)
                .hasMessageContaining("port");
    }

    @Test
    void hostThatDoesNotResolveIsTold() {
        assertThat(node().connect(FabricUrl.parse("tcp://[1:2]:80")).awaitClosed())
                .contains("is unknown");
    }

    @Test
    void hostMayBeAName() {
        assertReachable("tcp://localhost:0");
    }

    @Test
    void hostMayBeAnIpv6Literal() throws IOException {
        Prerequisites.require(
                NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null, "loopback has no IPv6");
        assertReachable("tcp://[::1]:0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET / HTTP/1.1\r\n\r\n", "\0\0\0\0", "\1\100\0\0", "\376\377\377\377"})
    void garbageClosesTheLinkAndIsCounted(String garbage) throws IOException {
        Node listener = node();
        int port = Endpoint.parse(listener.listen(listenUrl())).port();
        try (var socket = new Socket("127.0.0.1", port)) {
            socket.getOutputStream().write(garbage.getBytes(StandardCharsets.ISO_8859_1));
            assertThat(listener.accepted(0).awaitClosed()).contains("no Weft frame");
            assertThat(listener.count(Event.MALFORMED)).isEqualTo(1);
        }
    }

    @Test
    void linkBeyondTheLimitIsRefusedUntilAnotherCloses() {
        Node listener = node(new TcpProvider(1), FabricContract::mixedLength);
        FabricUrl url = listener.listen(listenUrl());
        Node connector = node();
        Probe first = connector.connect(url).awaitOpen();
        assertThat(connector.connect(url).awaitClosed()).contains("limit of TCP links");
        assertThat(listener.count(Event.REFUSED)).isEqualTo(1);

        first.close();
        listener.accepted(0).awaitClosed();
        connector.connect(url).send(10);
        listener.accepted(1).awaitReceived(10);
    }

    @Test
    void linkThatWasClosedAndLingersGivesWayToANewcomer() throws IOException {
        Node listener = node(new TcpProvider(1), FabricContract::mixedLength);
        FabricUrl url = listener.listen(listenUrl());
        try (var deaf = new Socket("127.0.0.1", Endpoint.parse(url).port())) {
            listener.accepted(0).close();
            assertThat(deaf.getInputStream().read()).isEqualTo(-1);

            node().connect(url).send(10);
            listener.accepted(1).awaitReceived(10);
        }
    }

    @Test
    void tenThousandIdleLinksCostLittleMemoryAndNoPolls() {
        try (var poller = new Poller();
                var fabric = (TcpFabric) provider().open(poller, new FabricCounters())) {
            new Crowd(fabric, poller, fabric::linkVisits).assertCheapWhileIdle(this, 10_000, 2048);
        }
    }

    @Test
    void linksThatStopInTheMidstOfAFrameLeaveBuffersForOthers() throws IOException {
        int stuck = 200;
        Node listener = node();
        FabricUrl url = listener.listen(listenUrl());
        var sockets = new ArrayList<Socket>();
        try {
            for (int i = 0; i < stuck; i++) {
                sockets.add(new Socket("127.0.0.1", Endpoint.parse(url).port()));
                sockets.get(i).getOutputStream().write(1);
            }
            listener.accepted(stuck - 1);

            Probe near = node().connect(url);
            near.send(2000);
            listener.accepted(stuck).send(2000);
            listener.accepted(stuck).awaitReceived(2000);
            near.awaitReceived(2000);
        } finally {
            CloseHelper.closeAll(sockets);
        }
    }

    private void assertReachable(String url) {
        Node listener = node();
        node().connect(listener.listen(FabricUrl.parse(url))).send(10);
        listener.accepted(0).awaitReceived(10);
    }
}
