package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Cable;
import dev.weft.system.lab.Cable.Fault;
import dev.weft.system.lab.Cast;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Libfabric;
import dev.weft.system.lab.Segment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two brokers with two links between them carry on over either, and outlast the loss of both. */
@Isolated("It measures time, which a neighbour at full load would take from it")
class FailoverTest {
    private static final Duration HANDOVER = Duration.ofSeconds(1);
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final Duration NOTICE_OF_SILENCE = Duration.ofSeconds(2);
    private static final String SILENT = "Peer b is silent";
    private static final String OMX_BESIDE_TCP = "omx .*tcp stands by";
    private static final String OFI_BESIDE_TCP = "ofi .*tcp stands by";
    private static final String RESET_OFI = """
            add table ip weft
            add chain ip weft in { type filter hook input priority 0; }
            add rule ip weft in tcp dport 7410 reject with tcp reset
            add chain ip weft out { type filter hook output priority 0; }
            add rule ip weft out tcp sport 7410 tcp flags & rst == 0 reject with tcp reset
            """;

    @RegisterExtension
    final Lab lab = new Lab();

    private Segment segment;
    private Host a;
    private Host b;
    private List<Cable> secondCables;
    private Cast onA;
    private Cast onB;

    @BeforeEach
    void plugInTwoHostsTwice() {
        segment = lab.segment();
        a = segment.host("a");
        b = segment.host("b");
        secondCables = segment.addSecondBridge();
        onA = new Cast(a);
        onB = new Cast(b);
    }

    @Test
    void tcpStandsInForOpenMxTenTimesAndTheLossOfBothEndsNothing() {
        secondCables.get(0).address("192.0.2.1");
        secondCables.get(1).address("192.0.2.2");
        Child brokerA = a.broker("--insecure", "--interface", Segment.INTERFACE, "--listen", "tcp://192.0.2.1:7400");
        Child brokerB = b.broker("--insecure", "--interface", Segment.INTERFACE, "--listen", "tcp://192.0.2.2:7400");
        startLoad(brokerA, brokerB, OMX_BESIDE_TCP);

        brokerB.pause(PAUSE);
        awaitTraffic(System.nanoTime());
        assertThat(Duration.ofNanos(onB.count("subscribe:from.a.slowest"))).isGreaterThan(PAUSE.dividedBy(2));

        List<Duration> handovers = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            Cable cable = segment.cable(i % 2 == 0 ? a : b);
            Fault fault = Fault.values()[i % Fault.values().length];
            long beforeNs = System.nanoTime();
            cable.cut(fault);
            handovers.add(awaitTraffic(System.nanoTime()));
            awaitOnBoth("tcp .*omx is down", beforeNs);
            beforeNs = System.nanoTime();
            cable.mend();
            awaitOnBoth(OMX_BESIDE_TCP, beforeNs);
        }
        System.out.println("Handovers from Open-MX to TCP took " + handovers);
        assertThat(handovers).allSatisfy(time -> assertThat(time).isLessThan(HANDOVER));
        assertNothingWasLost();

        List<Cable> both = List.of(secondCables.get(1), segment.cable(b));
        assertSilenceIsNoticedAndEndsNothing(
                brokerA, () -> both.forEach(cable -> cable.cut(Fault.SILENCE)), () -> both.forEach(Cable::mend));
    }

    @Test
    void secondInterfaceStandsInForTheFirstAndAStoppedBrokerIsAwaited() {
        String[] options = {"--insecure", "--interface", Segment.INTERFACE, "--interface", Segment.SECOND_INTERFACE};
        Child brokerA = a.broker(options);
        Child brokerB = b.broker(options);
        String first = "omx omx://" + Segment.INTERFACE;
        startLoad(brokerA, brokerB, first + ".*omx stands by");

        long beforeNs = System.nanoTime();
        segment.cable(b).cut(Fault.SILENCE);
        Duration handover = awaitTraffic(System.nanoTime());
        awaitOnBoth("omx omx://" + Segment.SECOND_INTERFACE, beforeNs);
        beforeNs = System.nanoTime();
        segment.cable(b).mend();
        awaitOnBoth(first, beforeNs);
        awaitTraffic(System.nanoTime());
        System.out.println("The handover between interfaces took " + handover);
        assertThat(handover).isLessThan(HANDOVER);
        assertNothingWasLost();

        assertSilenceIsNoticedAndEndsNothing(brokerA, () -> brokerB.signal("STOP"), () -> brokerB.signal("CONT"));
    }

    @Extended
    @ParameterizedTest
    @ValueSource(strings = {"tcp", "shm"})
    void tcpStandsInForLibfabricAndAStoppedBrokerIsAwaited(String provider) {
        Prerequisites.requireProgram("nft");
        segment.cable(a).address("192.0.2.1");
        segment.cable(b).address("192.0.2.2");
        secondCables.get(0).address("198.51.100.1");
        secondCables.get(1).address("198.51.100.2");
        String ofiOfA = Libfabric.url("192.0.2.1", provider);
        Child brokerA = a.broker("--insecure", "--listen", ofiOfA, "--listen", "tcp://198.51.100.1:7400");
        Child brokerB = b.broker("--insecure", "--peer", ofiOfA, "--listen", "tcp://198.51.100.2:7400");
        startLoad(brokerA, brokerB, OFI_BESIDE_TCP);

        brokerB.pause(PAUSE);
        awaitTraffic(System.nanoTime());

        List<Duration> handovers = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            Cable cable = segment.cable(i % 2 == 0 ? a : b);
            long beforeNs = System.nanoTime();
            if (provider.equals("shm")) {
                // Shared memory has no cable, so the link is broken at its side channel.
                a.run("nft", RESET_OFI);
            } else {
                cable.cut(Fault.values()[i % Fault.values().length]);
            }
            handovers.add(awaitTraffic(System.nanoTime()));
            awaitOnBoth("tcp .*ofi is down", beforeNs);
            handovers.add(awaitTraffic(System.nanoTime()));

            beforeNs = System.nanoTime();
            a.run("nft", "flush ruleset");
            cable.mend();
            awaitOnBoth(OFI_BESIDE_TCP, beforeNs);
        }
        System.out.println("Handovers from libfabric's " + provider + " to TCP took " + handovers);
        assertThat(handovers).allSatisfy(time -> assertThat(time).isLessThan(HANDOVER));

        assertNothingWasLost();
        assertSilenceIsNoticedAndEndsNothing(brokerA, () -> brokerB.signal("STOP"), () -> brokerB.signal("CONT"));
    }

    /** Messages of one frame go one way, and those of several the other. Requests go there and back. */
    private void startLoad(Child brokerA, Child brokerB, String link) {
        brokerA.awaitLog("ready");
        brokerB.awaitLog("ready");
        long startNs = System.nanoTime();
        onA.play("connect main " + a.url(), "watch b");
        onB.play("connect main " + b.url(), "watch a");
        awaitOnBoth(link, startNs);
        onA.play("subscribe from.b");
        onB.play("subscribe from.a", "echo echo", "publish from.b 200 10000");
        onA.play("publish from.a 2000 64", "ask echo 100");
        onB.awaitMore("subscribe:from.a", 2000);
    }

    private void awaitOnBoth(String link, long afterNs) {
        onA.awaitNote("peer b " + link, afterNs);
        onB.awaitNote("peer a " + link, afterNs);
    }

    /** How long it takes until messages flow both ways. */
    private Duration awaitTraffic(long sinceNs) {
        return Collections.max(
                List.of(onA.awaitTraffic("subscribe:from.b", sinceNs), onB.awaitTraffic("subscribe:from.a", sinceNs)));
    }

    /** Ends the load. A gap or a failed request would have ended its process. */
    private void assertNothingWasLost() {
        onA.play("stop");
        onB.play("stop");
        Loads.assertAllArrive("from.a", onA, onB);
        Loads.assertAllArrive("from.b", onB, onA);
        long asked = onA.count("ask:echo");
        assertThat(onA.count("ask:echo.answered")).isPositive().isEqualTo(asked);
        assertThat(onB.process().awaitCount("echo:echo", asked)).isEqualTo(asked);
    }

    /** A gap would end the subscriber's process. */
    private void assertSilenceIsNoticedAndEndsNothing(Child brokerA, Runnable fault, Runnable repair) {
        Cast publisher = new Cast(a).play("connect publisher " + a.url());
        onB.play("subscribe late");
        assertThat(brokerA.errors()).doesNotContain(SILENT);
        fault.run();
        long faultNs = System.nanoTime();
        brokerA.awaitLog(SILENT);
        Duration notice = Duration.ofNanos(System.nanoTime() - faultNs);
        System.out.println("A silent host was noticed after " + notice);
        assertThat(notice).isLessThan(NOTICE_OF_SILENCE);

        publisher.play("publish late 200 64").awaitMore("publish:late", 10);
        repair.run();
        publisher.play("stop");
        Loads.assertAllArrive("late", publisher, onB);
    }
}
