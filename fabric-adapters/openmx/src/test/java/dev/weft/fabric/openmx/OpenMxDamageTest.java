package dev.weft.fabric.openmx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.openmx.internal.socket.Tap;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.Node;
import dev.weft.fabric.tck.Probe;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Frames cross a faulty switch, which flips bits. The probes check every byte that is delivered. The switch is a thread,
 * since a kernel may not let nftables rewrite frames in a user namespace.
 */
@Timeout(120)
class OpenMxDamageTest {
    private static final int TYPE = 16;
    private static final int FRAMES = 4_000;

    @AutoClose
    private final Rig rig = new Rig();

    private final Random random = new Random(1);
    private final AtomicLong damaged = new AtomicLong();
    private volatile boolean stopped;
    private Node near;
    private Node far;

    /** Each port of the switch has the address of the host behind the other, and so is handed that host's frames. */
    @BeforeEach
    void makeCables() {
        rig.add(new Veth());
        Veth.run("ip link add name port address " + Veth.LEFT_MAC + " up type veth peer name far address "
                + Veth.RIGHT_MAC);
        rig.add(() -> Veth.run("ip link delete port"));
        Veth.run("ip link set far up");
        near = rig.node();
        far = rig.node();
    }

    @Test
    void everyDamagedPayloadIsCountedAndSentAgain() {
        exchangeThrough(frame -> frame[TYPE] == Packet.MEDIUM && flip(frame, MessagePacket.MEDIUM_HEADER_LENGTH));

        assertThat(damaged).hasValueGreaterThan(200);
        Await.until(() -> assertThat(count(Event.DAMAGED)).isEqualTo(damaged.get()));
        assertThat(count(Event.RETRANSMIT)).isGreaterThanOrEqualTo(damaged.get());
        assertThat(count(Event.MALFORMED)).isZero();
    }

    @Test
    void damageToAnyHeaderNeitherCorruptsNorEndsALink() {
        exchangeThrough(frame -> flip(frame, 0, MessagePacket.MEDIUM_HEADER_LENGTH));

        assertThat(damaged).hasValueGreaterThan(200);
        assertThat(count(Event.DAMAGED)).isGreaterThan(damaged.get() / 3);
    }

    /** Offers one frame in twenty to the fault, which says whether it did damage. */
    private void exchangeThrough(Predicate<byte[]> fault) {
        Tap one = rig.add(new Tap("right"));
        Tap other = rig.add(new Tap("port"));
        Thread relay = Thread.ofPlatform().daemon().start(() -> {
            while (!stopped) {
                pass(one, other, fault);
                pass(other, one, fault);
                LockSupport.parkNanos(100_000);
            }
        });
        rig.add(() -> {
            stopped = true;
            relay.join();
        });
        far.listen(FabricUrl.parse("omx://far"));
        Probe link = near.connect(Veth.LEFT_TO_RIGHT).awaitOpen();
        Rig.exchange(link, far.accepted(0), FRAMES);
    }

    private void pass(Tap from, Tap to, Predicate<byte[]> fault) {
        for (byte[] frame : from.receive()) {
            if (random.nextInt(20) == 0 && fault.test(frame)) {
                damaged.incrementAndGet();
            }
            to.send(frame);
        }
    }

    private boolean flip(byte[] frame, int from) {
        return flip(frame, from, frame.length);
    }

    private boolean flip(byte[] frame, int from, int to) {
        frame[random.nextInt(from, to)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
        return true;
    }

    private long count(Event event) {
        return near.count(event) + far.count(event);
    }
}
