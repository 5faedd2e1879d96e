package dev.weft.broker.allocation;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.weft.broker.BrokerSettings;
import dev.weft.broker.LatencyListener;
import dev.weft.broker.internal.BrokerAgent;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Counts what two brokers allocate in their duty cycles. Their clock stands still, so timers play no part. */
class AllocationTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final FabricUrl NEAR = new FabricUrl("ring", "near");
    private static final FabricUrl FAR = new FabricUrl("ring", "far");
    private static final int ROUNDS = 200;

    /** The smallest object, once a round. The JVM allocates a little by itself when it compiles. */
    private static final int ONE_OBJECT_A_ROUND = 16 * ROUNDS;

    private final Map<FabricUrl, RingFabric> network = new HashMap<>();
    private final List<Fabrics> fabrics = new ArrayList<>();
    private final List<BrokerAgent> brokers = new ArrayList<>();
    private final List<Service> services = new ArrayList<>();
    private long nowNs;
    private long allocated;

    @BeforeEach
    void startBrokers() {
        start(BrokerSettings.named("near").withListen(List.of(NEAR)));
        start(BrokerSettings.named("far").withListen(List.of(FAR)).withPeers(List.of(NEAR)));
        passTicks(5); // until they are ready
    }

    @AfterEach
    void closeFabrics() {
        fabrics.forEach(Fabrics::close);
    }

    @ParameterizedTest
    @CsvSource({
        "HOLD, false, 64", "HOLD, true, 64", "HOLD, false, 100000", "HOLD, true, 100000",
        "GROUP, true, 64", "GROUP, true, 100000", "RESPONDER, false, 64", "RESPONDER, true, 64",
        "RESPONDER, true, 100000"
    })
    void messagesOfVaryingLengthAllocateNothing(Policy policy, boolean acrossHosts, int length) {
        Service sender = connect(NEAR);
        Service receiver = connect(acrossHosts ? FAR : NEAR);
        receiver.subscribe(policy);
        settle();
        long sentBytes = 0;

        for (int round = 0; round < 2 * ROUNDS; round++) {
            allocated = round == ROUNDS ? 0 : allocated;
            for (int i = 0; i < 3; i++) {
                var payload = new byte[length + round % ROUNDS % 61];
                sender.send(policy == Policy.RESPONDER ? Kind.REQUEST : Kind.PUBLISH, payload);
                sentBytes += payload.length;
            }
            settle();
        }

        assertThat(receiver.bytes).isEqualTo(sentBytes);
        assertThat(sender.bytes).isEqualTo(policy == Policy.RESPONDER ? sentBytes : 0);
        assertThat(allocated).isLessThan(ONE_OBJECT_A_ROUND);
    }

    @Test
    void holdingAndReleasingAPublisherAllocatesNothing() {
        Service sender = connect(NEAR);
        Service receiver = connect(NEAR);
        receiver.subscribe(Policy.HOLD);
        settle();
        var payload = new byte[512 * 1024];

        for (int round = -3; round < ROUNDS; round++) {
            allocated = round == 0 ? 0 : allocated;
            receiver.beSlow(true);
            for (int i = 0; i < 3; i++) {
                sender.send(Kind.PUBLISH, payload);
                settle();
            }
            receiver.beSlow(false);
            settle();
        }

        assertThat(sender.holds).isGreaterThanOrEqualTo(ROUNDS);
        assertThat(allocated).isLessThan(ONE_OBJECT_A_ROUND);
    }

    private void start(BrokerSettings settings) {
        fabrics.add(new Fabrics(List.of(new RingFabric(network))));
        brokers.add(new BrokerAgent(
                settings, 1000 + brokers.size(), fabrics.get(brokers.size()), () -> nowNs, LatencyListener.NONE));
    }

    private Service connect(FabricUrl broker) {
        services.add(new Service(1 + services.size(), broker, network));
        return services.get(services.size() - 1);
    }

    private void passTicks(int ticks) {
        for (int i = 0; i < ticks; i++) {
            nowNs += Wire.TICK_NS;
            settle();
        }
    }

    private void settle() {
        for (int quiet = 0; quiet < 3; ) {
            int work = services.stream().mapToInt(Service::doWork).sum();
            for (BrokerAgent broker : brokers) {
                long before = THREADS.getCurrentThreadAllocatedBytes();
                work += broker.doWork(nowNs);
                allocated += THREADS.getCurrentThreadAllocatedBytes() - before;
            }
            quiet = work == 0 ? quiet + 1 : 0;
        }
    }
}
