package dev.weft.fabric.openmx.api;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.openmx.Veth;
import dev.weft.fabric.tck.Await;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The library on real sockets. */
@Timeout(120)
class MxEndpointTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final Duration PATIENCE = ofSeconds(30);
    private static final int LONGEST = 8 << 20;

    private final List<AutoCloseable> resources = new ArrayList<>();

    @BeforeEach
    void makeVeth() {
        resources.add(new Veth());
    }

    @AfterEach
    void closeAll() {
        CloseHelper.closeAll(resources.reversed());
    }

    @ParameterizedTest
    @CsvSource({"1500, right, true", "9000, right, false", "9000, left, true"})
    void messagesOfEveryClassComeBackFromAHostThatIsFoundByName(int mtu, String echoSide, boolean direct)
            throws Exception {
        Veth.run("ip link set left mtu " + mtu);
        Veth.run("ip link set right mtu " + mtu);
        startEcho(MxOptions.on(echoSide).name("echo").endpoint(3).key(5));
        MxEndpoint near = open(MxOptions.on("left"));
        MxConnection echo = near.connect("echo", 3, 5, PATIENCE);
        ByteBuffer out = direct ? ByteBuffer.allocateDirect(LONGEST + 7) : ByteBuffer.allocate(LONGEST + 7);
        ByteBuffer in = direct ? ByteBuffer.allocateDirect(LONGEST + 3) : ByteBuffer.allocate(LONGEST + 3);
        for (var random = new Random(1); out.remaining() >= Long.BYTES; ) {
            out.putLong(random.nextLong());
        }

        for (int length : new int[] {0, 32, 33, 128, 129, 1452, 8193, 32_768, 32_769, 300_000, LONGEST}) {
            MxRequest answer = near.receive(length, -1, in.clear().position(3));
            MxRequest send =
                    near.send(echo, length, out.clear().limit(7 + length).position(7));
            assertThat(near.await(send, PATIENCE) && near.await(answer, PATIENCE))
                    .isTrue();
            assertThat(in.slice(3, answer.length()).mismatch(out))
                    .as("of %d bytes", length)
                    .isEqualTo(-1);
        }
        assertThat(near.peers())
                .anyMatch(peer -> peer.names().contains("echo") && peer.mac().equals(echo.mac()));
    }

    @ParameterizedTest
    @ValueSource(ints = {64, 20_000, 100_000})
    void messagesCostNoAllocation(int length) throws Exception {
        MxEndpoint far = open(MxOptions.on("right"));
        MxEndpoint near = open(MxOptions.on("left"));
        MxConnection connection = connect(near, far);
        var send = new MxRequest();
        var receive = new MxRequest();
        ByteBuffer out = ByteBuffer.allocateDirect(length);
        ByteBuffer in = ByteBuffer.allocateDirect(length);
        // The first rounds pay for class loading and for the interpreter.
        Await.until(() -> {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 1000; i++) {
                near.send(connection, 1, out, send);
                if (i % 2 == 0) {
                    far.test(send); // so that it arrives unexpected
                }
                far.receive(0, 0, in, receive);
                while (!(far.test(receive) & near.test(send))) {
                    Thread.onSpinWait();
                }
            }
            assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(4000);
        });
    }

    @Test
    void waitingSleepsAndCanBeInterrupted() throws Exception {
        MxEndpoint endpoint = open(MxOptions.on("left"));
        MxRequest receive = endpoint.receive(0, 0, ByteBuffer.allocate(1));
        long cpuNs = THREADS.getCurrentThreadCpuTime();
        assertThat(endpoint.await(receive, ofSeconds(1))).isFalse();
        assertThat(THREADS.getCurrentThreadCpuTime() - cpuNs).isLessThan(200_000_000);

        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> endpoint.await(receive, Duration.ofSeconds(Long.MAX_VALUE)))
                .isInstanceOf(InterruptedException.class);
    }

    @Test
    void closeFinishesSendsOrSaysThatItCouldNot() throws Exception {
        startEcho(MxOptions.on("right"));
        MxEndpoint near = open(MxOptions.on("left"));
        MxRequest send = near.send(near.connect(Veth.RIGHT_MAC, 0, 0, PATIENCE), 1, ByteBuffer.allocate(10));
        near.close();
        assertThat(send.state()).isEqualTo(MxRequest.State.DONE);

        MxEndpoint again = open(MxOptions.on("left"));
        MxConnection connection = again.connect(Veth.RIGHT_MAC, 0, 0, PATIENCE);
        Veth.run("ip link set right down");
        MxRequest lost = again.send(connection, 1, ByteBuffer.allocate(10));
        assertThatThrownBy(again::close).hasMessageContaining("1 sends that may not have arrived");
        assertThat(lost.state()).isEqualTo(MxRequest.State.FAILED);
    }

    @Test
    void whatCannotBeOpenedOrReachedIsExplained() {
        MxEndpoint near = open(MxOptions.on("left").endpoint(4));
        assertThatThrownBy(() -> open(MxOptions.on("left").endpoint(4))).hasMessageContaining("4 on 'left' is in use");
        assertThatThrownBy(() -> open(MxOptions.on("nope"))).hasMessageContaining("no network interface 'nope'");
        assertThatThrownBy(() -> open(MxOptions.on("left").mtu(9000))).hasMessageContaining("do not fit the MTU");
        assertThatThrownBy(() -> near.connect("nobody", 0, 0, ofMillis(50)))
                .hasMessageContaining("answers to 'nobody'");
        assertThatThrownBy(() -> near.connect(Veth.RIGHT_MAC, 0, 0, ofMillis(50)))
                .isInstanceOf(FabricException.class)
                .hasMessageStartingWith("No answer from endpoint 0 at " + Veth.RIGHT_MAC);
        assertThatThrownBy(() -> near.connect(near.mac(), 4, 0, PATIENCE)).hasMessageContaining("is this one");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MxOptions.on("left").endpoint(32));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MxOptions.on("left").name("é".repeat(40)));
    }

    private MxEndpoint open(MxOptions options) {
        MxEndpoint endpoint = MxEndpoint.open(options);
        resources.add(endpoint);
        return endpoint;
    }

    private static MxConnection connect(MxEndpoint near, MxEndpoint far) throws Exception {
        var connecting = new FutureTask<>(() -> near.connect(far.mac(), far.number(), 0, PATIENCE));
        Thread.ofPlatform().start(connecting);
        while (!connecting.isDone()) {
            far.poll(ofMillis(10));
        }
        return connecting.get();
    }

    private void startEcho(MxOptions options) {
        MxEndpoint endpoint = MxEndpoint.open(options);
        Thread thread = Thread.ofPlatform().start(() -> {
            ByteBuffer buffer = ByteBuffer.allocateDirect(LONGEST);
            try (endpoint) {
                while (true) {
                    MxRequest message = endpoint.receive(0, 0, buffer.clear());
                    endpoint.await(message, ofSeconds(1000));
                    if (message.match() != 1) {
                        MxRequest answer =
                                endpoint.send(message.connection(), message.match(), buffer.limit(message.length()));
                        endpoint.await(answer, PATIENCE);
                    }
                }
            } catch (InterruptedException | FabricException e) {
                Thread.currentThread().interrupt(); // the test is over, or will fail for want of an answer
            }
        });
        resources.add(() -> {
            thread.interrupt();
            thread.join();
        });
    }
}
