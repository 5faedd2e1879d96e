package dev.weft.fabric.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.IntUnaryOperator;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What every adapter must do. A subclass needs a constructor without arguments: child JVMs make an instance too, and
 * call {@link #provider} and {@link #prepareToConnect} on it with no JUnit set-up.
 */
@Timeout(180)
public abstract class FabricContract {
    private static final int MAX_BUFFERED_BYTES = 64 * 1024 * 1024;

    private final List<Node> nodes = new ArrayList<>();

    @TempDir
    private @Nullable Path scratch;

    /** The end of the link that plays a test's active part. */
    public enum Side {
        /** The end that has dialled. */
        CONNECTOR,
        /** The end that has accepted. */
        LISTENER
    }

    private record Pair(FabricUrl url, Node nearNode, Probe near, Node farNode, Probe far) {}

    /** The adapter under test. */
    protected abstract FabricProvider provider();

    /** Where to listen. One fabric listens at a time; files belong under {@link #scratch}. */
    protected abstract FabricUrl listenUrl();

    /** A well-formed URL at which nobody listens. */
    protected abstract FabricUrl nobodyUrl();

    /** Where to connect, given what {@link Fabric#listen} returned. */
    protected FabricUrl connectUrl(FabricUrl bound) {
        return bound;
    }

    /** Sets up a new fabric that is going to connect. There is one such fabric at a time. */
    protected void prepareToConnect(Fabric fabric) {}

    /** An empty directory for this test, which is searched for leaked files. */
    protected final Path scratch() {
        return Objects.requireNonNull(scratch);
    }

    /** Mostly small frames, some middling and some near the limit. */
    public static int mixedLength(int frame) {
        int noise = (frame * 0x9E3779B1) >>> 8;
        return switch (frame % 16) {
            case 5 -> Link.MAX_FRAME_LENGTH - noise % 64;
            case 11 -> 1 + noise % Link.MAX_FRAME_LENGTH;
            default -> 1 + noise % 200;
        };
    }

    /** A node that is closed after the test. */
    protected final Node node(FabricProvider provider, IntUnaryOperator lengths) {
        var node = new Node(provider, lengths);
        nodes.add(0, node);
        return node;
    }

    /** A node with this adapter and frames of {@link #mixedLength}. */
    protected final Node node() {
        return node(provider(), FabricContract::mixedLength);
    }

    /** Closes the nodes of a test, and throws what went wrong on their threads. */
    @AfterEach
    protected final void closeNodes() {
        CloseHelper.closeAll(nodes);
        nodes.clear();
    }

    @Test
    void framesArriveInOrderInBothDirectionsAtOnce() {
        Pair pair = pair(Side.CONNECTOR, FabricContract::mixedLength);
        pair.near.send(20_000);
        pair.far.send(20_000);
        pair.near.awaitReceived(20_000);
        pair.far.awaitReceived(20_000);
        assertThat(pair.near.link().capabilities()).isEqualTo(provider().capabilities());
        assertThat(pair.near.link().remote()).isNotBlank();
        assertThat(pair.far.link().remote()).isNotBlank();
    }

    @Test
    void everyLengthArrivesWhole() {
        Pair pair = pair(Side.CONNECTOR, frame -> frame + 1);
        pair.near.send(Link.MAX_FRAME_LENGTH);
        pair.far.awaitReceived(Link.MAX_FRAME_LENGTH);
    }

    @Test
    void lengthOutOfRangeIsRefusedAndHarmsNothing() {
        Pair pair = pair(Side.CONNECTOR, FabricContract::mixedLength);
        var buffer = new UnsafeBuffer(new byte[Link.MAX_FRAME_LENGTH + 1]);
        for (int length : new int[] {Integer.MIN_VALUE, -1, 0, Link.MAX_FRAME_LENGTH + 1, Integer.MAX_VALUE}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> pair.nearNode.run(() -> pair.near.link().offer(buffer, 0, length)));
        }
        pair.near.send(10);
        pair.far.awaitReceived(10);
    }

    @ParameterizedTest
    @EnumSource
    void fullLinkRefusesAndItsSleepingWriterIsWokenByRoom(Side writer) throws InterruptedException {
        Pair pair = pair(writer, frame -> Link.MAX_FRAME_LENGTH);
        int frames = MAX_BUFFERED_BYTES / Link.MAX_FRAME_LENGTH;
        pair.farNode.pause();
        pair.near.send(frames);
        Await.until(() -> assertThat(pair.near.isRefused()).as("refused").isTrue());
        long cyclesBefore = pair.nearNode.cycles();
        Thread.sleep(200);
        assertThat(pair.near.sent()).as("frames taken with no reader").isLessThan(frames);
        assertThat(pair.nearNode.cycles() - cyclesBefore)
                .as("cycles of a writer that should sleep")
                .isLessThan(2_000);

        pair.nearNode.oversleep();
        pair.farNode.oversleep();
        pair.farNode.resume();
        pair.far.awaitReceived(frames);
    }

    @ParameterizedTest
    @EnumSource
    void flushWakesASleepingReceiverEveryTime(Side sender) throws InterruptedException {
        Pair pair = pair(sender, frame -> 100);
        var arrivals = new Semaphore(0);
        pair.far.afterEachFrame(arrivals::release);
        pair.nearNode.oversleep();
        pair.farNode.oversleep();
        var random = new Random(2);
        for (int i = 0; i < 2_000; i++) {
            long dueNs = System.nanoTime() + random.nextInt(30_000);
            while (System.nanoTime() - dueNs < 0) {
                Thread.onSpinWait();
            }
            pair.near.sendNow();
            assertThat(arrivals.tryAcquire(30, TimeUnit.SECONDS))
                    .as("frame %d woke the receiver", i)
                    .isTrue();
        }
    }

    @Test
    void idleFabricReportsNoWorkAndSleepsLong() throws InterruptedException {
        Pair pair = pair(Side.CONNECTOR, FabricContract::mixedLength);
        pair.near.send(100);
        pair.far.awaitReceived(100);
        Thread.sleep(300);
        for (Node node : List.of(pair.nearNode, pair.farNode)) {
            long startNs = System.nanoTime();
            long cycles = node.cycles();
            long busyCycles = node.busyCycles();
            Thread.sleep(1_000);
            double seconds = (System.nanoTime() - startNs) / 1e9;
            assertThat((node.cycles() - cycles) / seconds).as("polls a second").isLessThan(100);
            assertThat((node.busyCycles() - busyCycles) / seconds)
                    .as("polls a second that report work, keepalives included")
                    .isLessThan(30);
        }
        assertThat(pair.near.closeReason()).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void framesTakenBeforeCloseArriveAndThenTheLinkCloses(Side closer) {
        Pair pair = pair(closer, FabricContract::mixedLength);
        pair.farNode.pause();
        pair.near.send(Integer.MAX_VALUE);
        pair.far.send(1_000);
        Await.until(() -> assertThat(pair.near.isRefused()).as("refused").isTrue());
        pair.near.close();
        pair.near.close();
        pair.farNode.resume();

        pair.far.awaitClosed();
        assertThat(pair.far.received()).isPositive().isEqualTo(pair.near.sent());
        assertThat(takesAFrame(pair.nearNode, pair.near.link())).isFalse();
        assertThat(takesAFrame(pair.farNode, pair.far.link())).isFalse();
        pair.far.close();
    }

    @ParameterizedTest
    @EnumSource
    void handlerMayAnswerAndCloseItsOwnLink(Side closer) {
        Pair pair = pair(closer, FabricContract::mixedLength);
        pair.near.afterEachFrame(() -> {
            pair.near.sendNow();
            pair.near.close();
        });
        pair.far.send(100);
        pair.far.awaitClosed();
        assertThat(pair.near.received()).isEqualTo(1);
        assertThat(pair.far.received()).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void closingTheFabricEndsItsLinks(Side closer) {
        Pair pair = pair(closer, FabricContract::mixedLength);
        pair.nearNode.close();
        assertThat(pair.far.awaitClosed()).isNotBlank();
        assertThat(takesAFrame(pair.nearNode, pair.near.link())).isFalse();
    }

    @Test
    void connectingToNobodyFailsWithoutOpening() {
        Probe probe = connector(FabricContract::mixedLength).connect(nobodyUrl());
        assertThat(probe.awaitClosed()).isNotBlank();
        assertThat(probe.wasOpened()).isFalse();
    }

    @Test
    void linkThatIsClosedBeforeItOpensStaysSilent() {
        FabricUrl url = connectUrl(node().listen(listenUrl()));
        Node connector = connector(FabricContract::mixedLength);
        Probe early = connector.newProbe();
        connector.run(() -> {
            Link link = connector.fabrics().connect(url, early);
            assertThat(takesAFrame(connector, link)).isFalse();
            link.close();
        });
        connector.connect(url).awaitOpen();
        assertThat(early.wasOpened()).isFalse();
        assertThat(early.closeReason()).isNull();
    }

    @Test
    void severalLinksKeepTheirFramesApartAndCloseAlone() {
        Node listener = node();
        FabricUrl url = connectUrl(listener.listen(listenUrl()));
        Node connector = connector(FabricContract::mixedLength);
        var links = new ArrayList<Pair>();
        for (int i = 0; i < 5; i++) {
            links.add(new Pair(url, connector, connector.connect(url).awaitOpen(), listener, listener.accepted(i)));
        }
        links.forEach(pair -> pair.near.send(1_000));
        Pair first = links.remove(0);
        first.far.awaitReceived(1_000);
        first.near.close();
        first.far.awaitClosed();
        links.forEach(pair -> pair.far.send(1_000));
        for (Pair pair : links) {
            pair.far.awaitReceived(1_000);
            pair.near.awaitReceived(1_000);
        }
    }

    @Test
    void listenerNoticesAKilledPeerAndServesTheNext() {
        Node listener = node();
        FabricUrl url = connectUrl(listener.listen(listenUrl()));
        try (var peer = Peer.connecting(getClass(), url)) {
            killInMidStream(peer, listener.accepted(0));
        }
        connector(FabricContract::mixedLength).connect(url).send(100);
        listener.accepted(1).awaitReceived(100);
    }

    @Test
    void connectorNoticesAKilledListenerAndReachesItsSuccessor() {
        Node connector = connector(FabricContract::mixedLength);
        try (var peer = Peer.listening(getClass(), listenUrl())) {
            killInMidStream(peer, connector.connect(connectUrl(peer.url())).awaitOpen());
        }
        Node successor = node();
        connector.connect(connectUrl(successor.listen(listenUrl()))).send(100);
        successor.accepted(0).awaitReceived(100);
    }

    @Test
    void nothingIsLeftOfClosedLinksAndFabrics() {
        // The JDK keeps some descriptors from its first use of sockets on.
        pair(Side.CONNECTOR, FabricContract::mixedLength);
        closeNodes();
        var beforeFabrics = new Resources(scratch());
        Pair lasting = pair(Side.CONNECTOR, FabricContract::mixedLength);
        lasting.near.send(100);
        lasting.far.awaitReceived(100);
        var beforeLinks = new Resources(scratch());

        for (int i = 1; i <= 6; i++) {
            Probe near = lasting.nearNode.connect(lasting.url);
            Probe far = lasting.farNode.accepted(i);
            near.send(100);
            far.awaitReceived(100);
            (i % 2 == 0 ? near : far).close();
            (i % 2 == 0 ? far : near).awaitClosed();
        }
        beforeLinks.awaitNothingMore();
        closeNodes();
        beforeFabrics.awaitNothingMore();
    }

    private static void killInMidStream(Peer peer, Probe probe) {
        probe.send(Integer.MAX_VALUE);
        probe.awaitReceived(1_000);
        assertThat(probe.closeReason()).isNull();
        peer.kill();
        probe.awaitClosed();
    }

    private static boolean takesAFrame(Node node, Link link) {
        return node.call(() -> link.offer(new UnsafeBuffer(new byte[1]), 0, 1));
    }

    private Node connector(IntUnaryOperator lengths) {
        Node node = node(provider(), lengths);
        node.run(() -> prepareToConnect(node.fabrics()));
        return node;
    }

    private Pair pair(Side near, IntUnaryOperator lengths) {
        Node listener = node(provider(), lengths);
        FabricUrl url = connectUrl(listener.listen(listenUrl()));
        Node connector = connector(lengths);
        Probe connected = connector.connect(url).awaitOpen();
        Probe accepted = listener.accepted(0);
        return near == Side.CONNECTOR
                ? new Pair(url, connector, connected, listener, accepted)
                : new Pair(url, listener, accepted, connector, connected);
    }
}
