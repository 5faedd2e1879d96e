package dev.weft.protocol.tls;

import static dev.weft.protocol.tls.TestCa.BROKER;
import static dev.weft.protocol.tls.TestCa.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.Certified;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Probe;
import dev.weft.fabric.tcp.TcpProvider;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets a link, and what becomes of one that is tampered with. */
class TlsLinkTest {
    private static final FabricUrl ANY_PORT = FabricUrl.parse("tcp://127.0.0.1:0");
    private static final Logger LOG = Logger.getLogger(Refusals.class.getName());
    private static final TestCa CA = new TestCa("ca");
    private static final byte[] START_OF_A_RECORD = {22, 3};

    private final List<AutoCloseable> opened = new ArrayList<>();
    private final List<String> logged = new CopyOnWriteArrayList<>();
    private final AtomicInteger accepted = new AtomicInteger();
    private int frameLength = 100;
    private Node listener;
    private FabricUrl url;

    @TempDir
    private Path files;

    enum Tampering {
        ALTERED,
        REPLAYED,
        SKIPPED,
        FORGED,
        PLAIN
    }

    private static final class Deaf implements LinkHandler {
        @Override
        public void onOpen(Link link) {}

        @Override
        public void onFrame(DirectBuffer buffer, int offset, int length) {}

        @Override
        public void onClosed(String reason) {}
    }

    @BeforeEach
    void hearTheLog() {
        LOG.setFilter(record -> !logged.add(record.getMessage()));
    }

    @AfterEach
    void closeAll() {
        CloseHelper.closeAll(opened);
        LOG.setFilter(null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"EC", "RSA", "Ed25519"})
    void eachEndLearnsTheOthersNameThroughAnIntermediate(String algorithm) {
        var intermediate = new TestCa("intermediate", CA);
        KeyPair keys = TestCa.newKeys(algorithm);
        listen(intermediate.issue(files.resolve("north"), keys, 9, BROKER));
        Probe near = node(intermediate.issue(files.resolve("billing"), keys, 9, CLIENT))
                .connect(url);

        assertThat(near.awaitOpen().link().certified()).isEqualTo(new Certified("north", true));
        assertThat(listener.accepted(0).link().certified()).isEqualTo(new Certified("billing", false));
    }

    @Test
    void revokedClientIsRefused() throws IOException {
        Path north = issue("north", 9, BROKER);
        Path billing = issue("billing", 9, CLIENT);
        listen(north);
        Files.copy(billing.resolve("tls.crt"), north.resolve("revoked.pem"));

        Probe probe = node(billing).connect(url);

        assertThat(probe.awaitClosed()).contains("refused this end's certificate 'billing'", "revoked");
        awaitCount(listener, Event.TLS_REVOKED, 1);
        assertThat(accepted).hasValue(0);
    }

    @Test
    void clientOfAnotherCaIsRefused() throws IOException {
        listen(issue("north", 9, BROKER));
        Path stranger = new TestCa("ca").issue(files.resolve("stranger"), 9, CLIENT);
        Files.writeString(stranger.resolve("ca.crt"), CA.root());
        assertRefused(stranger, Event.TLS_UNTRUSTED, "refused this end's certificate 'stranger'", "not trusted");
    }

    @Test
    void brokerOfAnotherCaIsRefused() {
        listen(new TestCa("other").issue(files.resolve("north"), 9, BROKER));
        assertRefused(issue("billing", 9, CLIENT), Event.TLS_UNTRUSTED, "not trusted", "same CA");
    }

    @Test
    void expiredClientIsRefused() {
        listen(issue("north", 9, BROKER));
        assertRefused(issue("billing", -1, CLIENT), Event.TLS_EXPIRED, "'billing', which expired at", "expired at");
    }

    @Test
    void expiredBrokerIsRefused() {
        listen(issue("north", -1, BROKER));
        assertRefused(issue("billing", 9, CLIENT), Event.TLS_EXPIRED, "expired at", "'north', which expired at");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void certificateWithoutTheBrokersUsagesCannotListen(boolean namesNoUsage) {
        listen(issue("poser", 9, namesNoUsage ? new KeyPurposeId[0] : CLIENT));
        Node dialler = node(issue("billing", 9, CLIENT));
        Probe probe = dialler.connect(url);

        assertThat(probe.awaitClosed()).contains("'poser'", "is not a broker's");
        assertThat(probe.wasOpened()).isFalse();
        assertThat(dialler.count(Event.TLS_ROLE)).isOne();
    }

    @Test
    void renewedCertificateServesTheNextLinkAndOpenOnesGoOn() {
        listen(issue("north", 9, BROKER));
        Node dialler = node(issue("billing", 9, CLIENT));
        Probe before = dialler.connect(url).awaitOpen();

        var next = new TestCa("next");
        next.issue(files.resolve("north"), 9, BROKER);
        assertThat(dialler.connect(url).awaitClosed()).contains("not trusted");
        next.issue(files.resolve("billing"), 9, CLIENT);
        dialler.connect(url).awaitOpen();

        before.send(10);
        listener.accepted(0).awaitReceived(10);
    }

    @ParameterizedTest
    @EnumSource
    void tamperingDeliversNothingAndEndsTheLink(Tampering tampering) throws IOException {
        Relay relay = relay();
        Probe near = node(issue("billing", 9, CLIENT)).connect(relay.url()).awaitOpen();
        Probe far = listener.accepted(0);
        near.sendNow();
        far.awaitReceived(1);
        byte[] earlier = relay.seen.get(relay.seen.size() - 1);
        var count = new AtomicInteger();
        relay.change = frame -> count.getAndIncrement() > 0
                ? List.of(frame)
                : switch (tampering) {
                    case ALTERED -> {
                        frame[20] ^= 1;
                        yield List.of(frame);
                    }
                    case REPLAYED -> List.of(earlier, frame);
                    case SKIPPED -> List.of();
                    case FORGED -> List.of(Arrays.copyOf(Arrays.copyOf(frame, 5), frame.length), frame);
                    case PLAIN -> List.of(new byte[frameLength], frame);
                };

        near.sendNow();
        near.sendNow();

        assertThat(far.awaitClosed()).contains("forged, repeated or altered");
        near.awaitClosed();
        assertThat(far.received()).isOne();
        assertThat(listener.count(Event.TLS_FORGED)).isOne();
    }

    @Test
    void replayOfAWholeLinkOpensNothing() throws IOException {
        Relay relay = relay();
        node(issue("billing", 9, CLIENT)).connect(relay.url()).awaitOpen().send(1);
        listener.accepted(0).awaitReceived(1);

        try (Socket again = Relay.connect(url)) {
            for (byte[] frame : relay.seen) {
                Relay.write(again, frame);
            }
            awaitCount(listener, Event.TLS_HANDSHAKE, 1);
        }
        assertThat(accepted).hasValue(1);
    }

    @Test
    void recordsMayBeCutAnywhere() throws IOException {
        Relay relay = relay();
        relay.change = frame -> IntStream.range(0, frame.length)
                .mapToObj(i -> new byte[] {frame[i]})
                .toList();
        node(issue("billing", 9, CLIENT)).connect(relay.url()).send(10);
        listener.accepted(0).awaitReceived(10);
    }

    @Test
    void keysAreUpdatedInMidStream() throws IOException {
        frameLength = Link.MAX_FRAME_LENGTH;
        Relay relay = relay();
        Probe near = node(issue("billing", 9, CLIENT)).connect(relay.url());
        near.send(256);
        listener.accepted(0).send(256);
        listener.accepted(0).awaitReceived(256);
        near.awaitReceived(256);

        // Header, message, type, the JDK's padding and tag. No record of data is as short here.
        assertThat(relay.seen)
                .filteredOn(frame -> frame.length == 5 + 5 + 1 + 16 + 16)
                .hasSizeGreaterThan(2);
    }

    @Test
    void endlessHandshakeIsCutOff() throws IOException {
        listen(issue("north", 9, BROKER));
        listener.pause();
        try (Socket socket = Relay.connect(url)) {
            byte[] frame = Arrays.copyOf(new byte[] {22, 3, 3, 0x3F, (byte) 0xFB, 1, 0, 0x7F}, Link.MAX_FRAME_LENGTH);
            for (int i = 0; i < 5; i++) {
                Relay.write(socket, frame);
            }
            listener.resume();
            awaitCount(listener, Event.TLS_HANDSHAKE, 1);
        }
        assertThat(accepted).hasValue(0);
    }

    @Test
    void silentStrangersTakeNobodysTurnAndAreBoundedInTime() throws IOException {
        try (var fabrics = new Fabrics(List.of(provider(issue("north", 9, BROKER))))) {
            FabricCounters counters = listenWithStrangers(fabrics, Handshakes.MAX_ACCEPTED + 1, new byte[0]);

            Probe honest = node(issue("billing", 9, CLIENT)).connect(url);
            pollUntil(fabrics, 0, () -> assertThat(honest.wasOpened()).isTrue());
            assertThat(counters.get(Event.TLS_HANDSHAKE)).isZero();

            fabrics.poll(seconds(TlsLink.HANDSHAKE_SECONDS));
            assertThat(counters.get(Event.TLS_HANDSHAKE)).isEqualTo(Handshakes.MAX_ACCEPTED + 1);
            assertThat(counters.get(Event.REFUSED)).isZero();
            assertThat(accepted).hasValue(1);
        }
    }

    @Test
    void stalledHandshakesAreBoundedInNumberAndTime() throws IOException {
        try (var fabrics = new Fabrics(List.of(provider(issue("north", 9, BROKER))))) {
            FabricCounters counters = listenWithStrangers(fabrics, Handshakes.MAX_ACCEPTED + 1, START_OF_A_RECORD);
            assertThat(counters.get(Event.REFUSED)).isZero();

            pollUntil(
                    fabrics,
                    TlsLink.QUEUE_SECONDS,
                    () -> assertThat(counters.get(Event.REFUSED)).isOne());
            assertThat(counters.get(Event.TLS_HANDSHAKE)).isZero();

            fabrics.poll(seconds(TlsLink.HANDSHAKE_SECONDS));
            assertThat(counters.get(Event.TLS_HANDSHAKE)).isEqualTo(Handshakes.MAX_ACCEPTED);
            assertThat(logged).as("one line of each kind").hasSize(2);
            assertThat(accepted).hasValue(0);

            Probe honest = node(issue("billing", 9, CLIENT)).connect(url);
            pollUntil(
                    fabrics,
                    TlsLink.HANDSHAKE_SECONDS,
                    () -> assertThat(honest.wasOpened()).isTrue());
        }
    }

    @Test
    void queuedHandshakeHoldsFewBytesAndGetsTheTurnThatIsGivenUp() throws IOException {
        try (var fabrics = new Fabrics(List.of(provider(issue("north", 9, BROKER))))) {
            FabricCounters counters = listenWithStrangers(fabrics, Handshakes.MAX_ACCEPTED, START_OF_A_RECORD);
            try (Socket queued = Relay.connect(url);
                    Socket greedy = Relay.connect(url)) {
                Relay.write(queued, new byte[] {22, 3, 3, 0, 4, 99, 0, 0, 0});
                Relay.write(greedy, Arrays.copyOf(START_OF_A_RECORD, Handshake.MAX_QUEUED_LENGTH + 1));
                pollUntil(
                        fabrics,
                        0,
                        () -> assertThat(counters.get(Event.REFUSED)).isOne());
                assertThat(counters.get(Event.TLS_HANDSHAKE)).isZero();

                CloseHelper.close(opened.get(0));

                pollUntil(
                        fabrics,
                        0,
                        () -> assertThat(counters.get(Event.TLS_HANDSHAKE))
                                .as("its nonsense is found out")
                                .isOne());
            }
        }
    }

    /** The fabric's clock stands at zero until the test moves it. */
    private FabricCounters listenWithStrangers(Fabrics fabrics, int count, byte[] firstFrame) throws IOException {
        url = fabrics.listen(ANY_PORT, () -> {
            accepted.incrementAndGet();
            return new Deaf();
        });
        for (int i = 0; i < count; i++) {
            Socket stranger = Relay.connect(url);
            opened.add(stranger);
            if (firstFrame.length > 0) {
                Relay.write(stranger, firstFrame);
            }
            fabrics.poll(seconds(0));
        }
        // Links are served in order, so all have been read once a last one is refused for its plain text.
        FabricCounters counters = fabrics.counters().get("tcp");
        try (Socket last = Relay.connect(url)) {
            Relay.write(last, new byte[16]);
            pollUntil(
                    fabrics,
                    0,
                    () -> assertThat(counters.get(Event.TLS_MISMATCH)).isOne());
        }
        logged.clear();
        return counters;
    }

    private static void pollUntil(Fabrics fabrics, int second, Runnable assertions) {
        Await.until(() -> {
            fabrics.poller().checkNextCycle();
            fabrics.poll(seconds(second));
            assertions.run();
        });
    }

    private static long seconds(int count) {
        return TimeUnit.SECONDS.toNanos(count);
    }

    private void assertRefused(Path directory, Event event, String toDialler, String inListenersLog) {
        Node dialler = node(directory);
        Probe probe = dialler.connect(url);
        assertThat(probe.awaitClosed()).contains(toDialler);
        assertThat(probe.wasOpened()).isFalse();
        awaitCount(dialler, event, 1);
        awaitCount(listener, event, 1);
        Await.until(() -> assertThat(logged).singleElement().asString().contains(inListenersLog));
        assertThat(accepted).hasValue(0);
    }

    private static void awaitCount(Node node, Event event, int count) {
        Await.until(() -> assertThat(node.count(event)).as(event.name()).isEqualTo(count));
    }

    private Relay relay() throws IOException {
        listen(issue("north", 9, BROKER));
        var relay = new Relay(url);
        opened.add(relay);
        return relay;
    }

    private Path issue(String name, int daysLeft, KeyPurposeId... usages) {
        return CA.issue(files.resolve(name), daysLeft, usages);
    }

    private void listen(Path directory) {
        listener = node(directory);
        url = listener.listen(ANY_PORT, probe -> accepted.incrementAndGet());
    }

    private Node node(Path directory) {
        var node = new Node(provider(directory), frame -> frameLength);
        opened.add(node);
        return node;
    }

    private static FabricProvider provider(Path directory) {
        return TestCa.over(new TcpProvider(), directory);
    }
}
