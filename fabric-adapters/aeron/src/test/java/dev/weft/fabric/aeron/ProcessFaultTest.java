package dev.weft.fabric.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Peer;
import dev.weft.fabric.tck.Probe;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ProcessFaultTest extends IpcFixture {
    /** No timer watches an open link, so a short stop takes the same path as a long one. */
    private static final Duration STOP = Duration.ofSeconds(Long.getLong("weft.test.stopSeconds", 1));

    @Test
    void killedClientLeavesNoFileAndOthersCarryOn() {
        Node broker = broker();
        Probe bystander = node().connect(url).awaitOpen();
        try (var peer = Peer.connecting(IpcContractTest.class, url)) {
            broker.accepted(1).send(Integer.MAX_VALUE);
            broker.accepted(1).awaitReceived(1_000);
            assertThat(logs()).hasSize(4);
            peer.kill();
        }
        bystander.send(1_000);
        Await.until(() -> assertThat(logs()).hasSize(2));
        assertThat(layout.page(2)).doesNotExist();
        broker.accepted(0).awaitReceived(1_000);
    }

    @Test
    void stoppedClientCarriesOnWhileOthersComeAndGo() throws Exception {
        Node broker = broker();
        try (var peer = Peer.connecting(IpcContractTest.class, url)) {
            Probe stopped = broker.accepted(0);
            stopped.send(Integer.MAX_VALUE);
            stopped.awaitReceived(1_000);
            stop(peer);
            assertServes(broker, 1, url);
            Thread.sleep(STOP.toMillis());
            assertCarriesOn(peer, stopped);
        }
    }

    @Test
    void stoppedBrokerCarriesOnAndAcceptsAgain() throws Exception {
        try (var peer = Peer.listening(IpcContractTest.class, url)) {
            Probe client = node().connect(url);
            client.send(Integer.MAX_VALUE);
            client.awaitReceived(1_000);
            stop(peer);
            Thread.sleep(STOP.toMillis());
            assertCarriesOn(peer, client);
            node().connect(url).awaitReceived(100);
        }
    }

    @Test
    void stoppedClientThatWasCutOffKeepsItsMemoryUntilItLetsGo() throws Exception {
        Node broker = broker();
        try (var peer = Peer.connecting(IpcContractTest.class, url)) {
            broker.accepted(0).awaitReceived(1_000);
            stop(peer);
            broker.accepted(0).close();
            Thread.sleep(300);
            assertThat(logs()).hasSize(2);
            signal("CONT", peer);
            Await.until(() -> assertThat(logs()).isEmpty());
            assertThat(peer.process().isAlive()).isTrue();
        }
    }

    @Test
    void stoppedClientSurvivesARestartOfTheBrokerAndHarmsNobody() throws Exception {
        Node first = broker();
        try (var peer = Peer.connecting(IpcContractTest.class, url)) {
            first.accepted(0).awaitReceived(1_000);
            stop(peer);
            first.close();
            Node second = broker();
            assertServes(second, 0, url);
            assertThat(procFile(peer, "maps")).contains(".logbuffer");
            signal("CONT", peer);
            Await.until(() -> assertThat(procFile(peer, "maps")).doesNotContain(layout.toString()));
            assertServes(second, 1, url);
            assertThat(peer.process().isAlive()).isTrue();
        }
    }

    private static void assertCarriesOn(Peer peer, Probe probe) throws Exception {
        int sent = probe.sent();
        int received = probe.received();
        signal("CONT", peer);
        probe.awaitReceived(received + 10_000);
        Await.until(() -> assertThat(probe.sent()).isGreaterThan(sent + 10_000));
    }

    private static void stop(Peer peer) throws Exception {
        signal("STOP", peer);
        Await.until(() -> assertThat(procFile(peer, "status")).contains("(stopped)"));
    }

    private static void signal(String name, Peer peer) throws Exception {
        var kill = new ProcessBuilder(
                "sh", "-c", "kill -" + name + " " + peer.process().pid());
        assertThat(kill.start().waitFor()).isZero();
    }

    private static String procFile(Peer peer, String name) {
        try {
            return Files.readString(Path.of("/proc/" + peer.process().pid(), name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
