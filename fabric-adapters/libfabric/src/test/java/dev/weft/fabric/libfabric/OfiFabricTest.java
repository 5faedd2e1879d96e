package dev.weft.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.Link;
import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.FabricContract;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Peer;
import dev.weft.fabric.tck.Probe;
import dev.weft.fabric.tcp.TcpProvider;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the contract leaves out: hardware's modes, signals, the shm provider's lock, and mistakes in setting up. */
@Timeout(60)
class OfiFabricTest {
    private static final FabricUrl TCP = FabricUrl.parse("ofi://127.0.0.1:0?provider=tcp");
    private static final FabricUrl SHM = FabricUrl.parse("ofi://127.0.0.1:0?provider=shm");

    private final List<Node> nodes = new ArrayList<>();

    @BeforeAll
    static void requireLibrary() {
        OfiContract.requireLibrary();
    }

    @AfterEach
    void closeNodes() {
        CloseHelper.closeAll(nodes);
    }

    /** Then a read must give the ring's virtual address and the provider's key. */
    @Test
    void worksInTheMemoryModeOfVerbs() {
        Node listener = node(new OfiProvider(Abi.FI_MR_BASIC));
        Probe near = node(new OfiProvider(Abi.FI_MR_BASIC)).connect(listener.listen(TCP));
        near.send(2_000);
        listener.accepted(0).send(2_000);

        listener.accepted(0).awaitReceived(2_000);
        near.awaitReceived(2_000);
    }

    /** A read, whether the adapter's or the provider's own, would need the sender to poll. The build sets lower limits. */
    @Test
    void tcpDeliversFullFramesWithoutAnyRead() {
        Node listener = node(new OfiProvider(), _ -> Link.MAX_FRAME_LENGTH);
        Node connector = node(new OfiProvider(), _ -> Link.MAX_FRAME_LENGTH);
        Probe near = connector.connect(listener.listen(TCP)).awaitOpen();
        Probe far = listener.accepted(0);

        connector.pause();
        near.send(1);
        near.sendNow();

        Await.until(() -> {
            listener.resume();
            assertThat(far.received()).isEqualTo(2);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 4, 7, 11, 15})
    void signalsStayWithTheJvm(int signal) throws IOException {
        node().listen(SHM);

        long handler;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment action = arena.allocate(256, Long.BYTES);
            C.call(C.libc("sigaction"), signal, 0, action.address());
            handler = action.get(ValueLayout.JAVA_LONG, 0);
        }
        // A process that a shell starts in the background ignores SIGINT.
        if (handler != 1) {
            assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
                    .filteredOn(line -> isIn(line.split("[- ]"), handler))
                    .singleElement()
                    .asString()
                    .endsWith("libjvm.so");
        }
    }

    @Test
    void endpointWhoseGateStaysHeldGivesWayToANewOne() throws IOException {
        Node listener = node();
        FabricUrl url = listener.listen(SHM);
        Path file = ownShmFiles().stream()
                .filter(each -> each.toString().endsWith(".gate"))
                .findFirst()
                .orElseThrow();
        Node connector = node();
        Probe first = connector.connect(url).awaitOpen();
        listener.accepted(0);

        try (Gate gate = Gate.ofPeer(file)) {
            Await.until(() -> assertThat(gate.visit(Endpoint.MAX_PEERS)).isTrue());
        }
        Await.until(() -> {
            listener.resume();
            assertThat(listener.accepted(0).closeReason()).contains("died or stopped inside the shm provider");
        });

        first.awaitClosed();
        connector.connect(url).send(100);
        listener.accepted(1).awaitReceived(100);
        assertThat(file).doesNotExist();
    }

    @Test
    void filesOfAKilledProcessGoWithTheNextEndpointAndItsOwnWhenItCloses() throws IOException {
        long pid;
        try (var peer = Peer.listening(ShmContractTest.class, SHM)) {
            pid = peer.process().pid();
            assertThat(shmFilesOf(pid)).hasSize(2);
        }
        Node node = node();
        node.listen(SHM);
        assertThat(shmFilesOf(pid)).isEmpty();

        node.close();
        assertThat(ownShmFiles()).isEmpty();
    }

    @Test
    void closedShmEndpointOutlastsItsMessagesToAPeerInItsProcessAndThenGoes() throws IOException {
        Node listener = node(new OfiProvider(), _ -> 1024);
        FabricUrl url = listener.listen(SHM);
        List<Path> listeners = ownShmFiles();
        Node connector = node(new OfiProvider(), _ -> 1024);
        Probe near = connector.connect(url).awaitOpen();
        Probe far = listener.accepted(0);

        listener.pause();
        near.sendNow();
        connector.close();
        assertThat(ownShmFiles()).hasSize(listeners.size() + 1);

        listener.resume();
        far.awaitClosed();
        Await.until(() -> {
            listener.resume();
            assertThat(assertDoesNotThrow(OfiFabricTest::ownShmFiles)).hasSameElementsAs(listeners);
        });
    }

    @Test
    void endThatNamesNoProviderTakesTheListenersAndOneThatNamesAnotherIsTold() {
        Node listener = node();
        String plain = listener.listen(SHM).toString().replace("?provider=shm", "");
        Node connector = node();

        assertThat(connector.connect(FabricUrl.parse(plain + "?provider=tcp")).awaitClosed())
                .contains("different providers, 'tcp' and 'shm'");
        assertThat(connector.connect(FabricUrl.parse(plain)).awaitOpen().link().remote())
                .isEqualTo(plain);
    }

    @Test
    void listenerThatNamesNoProviderGetsOneThatWorksAtItsAddress() {
        Node listener = node();
        node().connect(listener.listen(FabricUrl.parse("ofi://127.0.0.1:0"))).send(100);

        listener.accepted(0).awaitReceived(100);
    }

    @Test
    void errorsNameTheCauseAndTheUrlAsItWasGiven() {
        Node node = node();
        FabricUrl taken = node.listen(TCP);

        assertThatThrownBy(() -> node.listen(taken)).hasMessageContainingAll("Cannot listen at " + taken, "in use");
        assertThatThrownBy(() -> node.listen(FabricUrl.parse("ofi://127.0.0.1:0?provider=verb")))
                .hasMessageContainingAll("no provider 'verb'", "this host has", "shm");
        for (String address : List.of("host", "host:70000", "host:1?verbs", "host:1?provider=", "verbs/host:1")) {
            assertThatThrownBy(() -> node.connect(new FabricUrl("ofi", address)))
                    .hasMessageContaining("Write it like");
        }
        assertThatThrownBy(() -> Library.load("libc.so.6")).hasMessageContaining("'libc.so.6' is not libfabric");
    }

    @Test
    void greetingThatMakesNoSenseIsCountedAndHarmsNothing() {
        Node listener = node();
        FabricUrl url = listener.listen(TCP);
        try (var fabrics = new Fabrics(List.of(new TcpProvider()))) {
            var stranger = new SideChannel(new FabricCounters());
            stranger.dial(fabrics, OfiUrl.parse(url).tcp());
            Await.until(() -> {
                fabrics.poll(System.nanoTime());
                assertThat(stranger.greeting()).isNotNull();
            });
            stranger.greet(new Greeting("no name", new byte[0], 0, 0, 0));
            Await.until(() ->
                    assertThat(listener.count(FabricCounters.Event.MALFORMED)).isOne());
        }

        node().connect(url).send(100);
        listener.accepted(0).awaitReceived(100);
    }

    /** Providers complete in any order, though none here shows it. */
    @Test
    void batchesThatOvertakeEachOtherAreDeliveredInOrderAndOneOutOfBoundsIsRefused() {
        try (Offers offers = Offers.at("tcp", InetAddress.getLoopbackAddress());
                var endpoint = new Endpoint("tcp", offers.best("tcp", InetAddress.getLoopbackAddress()))) {
            List<Byte> frames = new ArrayList<>();
            var inbox =
                    new Inbox(new Berth(endpoint, 0), true, (buffer, offset, _) -> frames.add(buffer.getByte(offset)));
            for (int number : new int[] {2, 0, 3, 1}) {
                deliver(inbox, number, 64 * number);
            }
            assertThat(frames).containsExactly((byte) 0, (byte) 1, (byte) 2, (byte) 3);
            assertThat(inbox.isMalformed()).isFalse();

            deliver(inbox, 5, Berth.RING_BYTES - Header.BYTES);
            assertThat(inbox.isMalformed()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noticeOfABatchIsRefusedByAnEndThatMayNotRead(boolean reads) {
        try (Offers offers = Offers.at("tcp", InetAddress.getLoopbackAddress());
                var endpoint = new Endpoint("tcp", offers.best("tcp", InetAddress.getLoopbackAddress()))) {
            var inbox = new Inbox(new Berth(endpoint, 0), reads, (_, _, _) -> {});
            var notice = new UnsafeBuffer(new byte[Header.BYTES]);
            Header.putBatch(notice, 0, Header.FETCH, 0, 2 * Link.MAX_FRAME_LENGTH);

            inbox.onMessage(notice, 0, Header.BYTES);

            assertThat(inbox.needsProgress()).as("a read is due").isEqualTo(reads);
            assertThat(inbox.isMalformed()).isEqualTo(!reads);
        }
    }

    private static void deliver(Inbox inbox, int number, int offset) {
        var ring = new UnsafeBuffer(new byte[2 * Berth.RING_BYTES]);
        Header.putBatch(ring, offset, Header.FRAMES, number, Header.BYTES + 3);
        ring.putBytes(offset + Header.BYTES, new byte[] {1, 0, (byte) number});
        inbox.onMessage(ring, offset, Header.BYTES + 3);
        inbox.drain();
    }

    private static boolean isIn(String[] mapping, long address) {
        return address >= Long.parseUnsignedLong(mapping[0], 16) && address < Long.parseUnsignedLong(mapping[1], 16);
    }

    private static List<Path> ownShmFiles() throws IOException {
        return shmFilesOf(ProcessHandle.current().pid());
    }

    private static List<Path> shmFilesOf(long pid) throws IOException {
        try (Stream<Path> files = Files.list(Path.of("/dev/shm"))) {
            return files.filter(file -> file.toString().matches(".*/weft-ofi-\\d+-" + pid + "-.*"))
                    .toList();
        }
    }

    private Node node() {
        return node(new OfiProvider());
    }

    private Node node(OfiProvider provider) {
        return node(provider, FabricContract::mixedLength);
    }

    private Node node(OfiProvider provider, IntUnaryOperator lengths) {
        nodes.addFirst(new Node(provider, lengths));
        return nodes.getFirst();
    }
}
