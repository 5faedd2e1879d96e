package dev.weft.fabric.aeron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Probe;
import io.aeron.Aeron;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class HandshakeTest extends IpcFixture {
    static Stream<String> garbage() {
        return Stream.of("GET / HTTP/1.1\n", "asked\n", "hello 99999999999999999999 1\n", "x".repeat(10_000));
    }

    @Test
    void linkBeyondTheLimitIsRefusedUntilAnotherCloses() {
        Node broker = node(new IpcProvider(1));
        broker.listen(url);
        Probe first = node().connect(url).awaitOpen();
        assertThat(node().connect(url).awaitClosed()).contains("limit of 1 links");
        assertThat(broker.count(Event.REFUSED)).isEqualTo(1);

        first.close();
        broker.accepted(0).awaitClosed();
        assertServes(broker, 1, url);
    }

    @Test
    void twoHundredNewcomersAtOnceAllGetIn() {
        Node broker = broker();
        Node clients = node();
        List<Probe> probes = new ArrayList<>();
        clients.run(() -> Stream.generate(() -> clients.connect(url)).limit(200).forEach(probes::add));
        probes.forEach(probe -> probe.awaitOpen().send(3));
        for (int i = 0; i < probes.size(); i++) {
            broker.accepted(i).awaitReceived(3);
        }
        clients.close();
        Await.until(() -> assertThat(logs()).isEmpty());
    }

    @ParameterizedTest
    @MethodSource("garbage")
    void garbageIsCountedAndHarmsNobody(String text) throws IOException {
        Node broker = broker();
        try (var socket = dial()) {
            write(socket, text);
            Await.until(() -> assertThat(broker.count(Event.MALFORMED)).isEqualTo(1));
        }
        assertServes(broker, 0, url);
    }

    @Test
    void brokerOfAnotherVersionIsTold() throws IOException {
        assertThat(reasonAfter("welcome 2 1 /\n")).contains("one version of Weft");
    }

    @Test
    void directoryMountedAtAnotherPathIsTold() throws IOException {
        assertThat(reasonAfter("welcome 1 1 " + scratch + "/other\n")).contains("/other. Mount it at that path");
    }

    @Test
    void refusalCannotMoveTheCursor() throws IOException {
        assertThat(reasonAfter("refused no\033[2J\n")).isEqualTo("no\\u001b[2J");
    }

    @Test
    void brokerThatIsNotPolledIsToldWithinTheDeadline() {
        broker().pause();
        assertThat(node().connect(url).awaitClosed()).contains("did not answer");
    }

    @Test
    void clientThatDiesHalfWayThroughACommandBlocksNobodyAndLeavesNothing() throws IOException {
        Node broker = broker();
        assertServes(broker, 0, url);
        var context = new Aeron.Context()
                .aeronDirectoryName(layout.driver().toString())
                .useConductorAgentInvoker(true);
        try (var socket = dial();
                var dying = Aeron.connect(context)) {
            write(socket, "hello " + dying.clientId() + " 1\n");
            dying.asyncAddExclusivePublication("aeron:ipc", 999);
            Await.until(() -> assertThat(logs()).hasSize(3));
            assertThat(context.toDriverBuffer().tryClaim(1, 64)).isPositive();
            socket.shutdownOutput();

            Await.until(() -> assertThat(logs()).hasSize(2));
            assertServes(broker, 1, url);
        }
    }

    @Test
    void withoutTheDriversJarConnectingWorksAndListeningNamesTheJar() throws Exception {
        URL classes = IpcProvider.class.getProtectionDomain().getCodeSource().getLocation();
        try (var loader = new URLClassLoader(new URL[] {classes}, new WithoutDriver())) {
            var provider = (FabricProvider) loader.loadClass(IpcProvider.class.getName())
                    .getConstructor()
                    .newInstance();
            try (Node service = node(provider)) {
                assertThatThrownBy(() -> service.listen(url)).hasMessageContaining("io.aeron:aeron-driver");
                Node broker = broker();
                service.connect(url).send(10);
                broker.accepted(0).awaitReceived(10);
            }
        }
    }

    private String reasonAfter(String greeting) throws IOException {
        Files.createDirectory(layout.root());
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(layout.socket()));
            Probe probe = node().connect(url);
            try (var socket = server.accept()) {
                write(socket, greeting);
                return probe.awaitClosed();
            }
        }
    }

    private SocketChannel dial() throws IOException {
        return SocketChannel.open(UnixDomainSocketAddress.of(layout.socket()));
    }

    private static void write(SocketChannel socket, String text) throws IOException {
        socket.write(StandardCharsets.UTF_8.encode(text));
    }

    /** Hides the driver, and the adapter too, so that a child loader defines the adapter anew. */
    private static final class WithoutDriver extends ClassLoader {
        WithoutDriver() {
            super(HandshakeTest.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("io.aeron.driver.") || name.startsWith("dev.weft.fabric.aeron.")) {
                throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
        }
    }
}
