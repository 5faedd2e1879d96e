package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Cast;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Clients outlive the death of a broker and a long stop of their own. A subscriber ends its process if a message is missing
 * anywhere but at a gap that it was told of.
 */
@Order(2)
class RecoveryTest {
    private static final Duration RECOVERY = Duration.ofSeconds(2);
    private static final Duration AT_ONCE = Duration.ofSeconds(1);
    private static final Duration STOP = Duration.ofSeconds(30);
    private static final String TCP = "tcp://127.0.0.1:7400";
    private static final List<String> FABRICS = List.of("ipc", "tcp");
    private static final String[] OPTIONS = {"--insecure", "--interface", Segment.INTERFACE, "--listen", TCP};

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void clientsOfAKilledBrokerAreToldOfTheGapAndThoseOfItsPeerMissNothing() {
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        Child broker = a.broker(OPTIONS);
        Child peer = b.broker(OPTIONS);
        Cast clients = new Cast(a);
        Cast partner = new Cast(b);
        broker.awaitLog("ready");
        peer.awaitLog("ready");
        Loads.awaitPeers(partner.play("connect partner " + b.url()), "a");
        startLoad(a, clients, partner);

        long beforeNs = System.nanoTime();
        broker.kill();
        a.broker(OPTIONS).awaitLog("ready");

        assertAllWorksAgain(clients, partner, System.nanoTime());
        for (String fabric : FABRICS) {
            clients.awaitNote(fabric + " CONNECTED", clients.awaitNote(fabric + " DISCONNECTED", beforeNs));
            clients.awaitNote("gap in to." + fabric, beforeNs);
            assertThat(partner.count("try:at." + fabric + ".failed")).isPositive();
        }
        assertKilledResponderFailsItsRequests(a, List.of(clients, partner));
        assertThat(partner.notes("gap in")).isEmpty();
    }

    @Test
    @Extended
    void clientsThatWereStoppedAreToldOfTheGapAndCarryOn() {
        Host host = lab.segment().host("a");
        // On one host a paused client is cut off only when it has held publishers for this long.
        Child broker = host.broker("--insecure", "--listen", TCP, "--stall-limit", "15s");
        Cast clients = new Cast(host);
        Cast partner = new Cast(host);
        broker.awaitLog("ready");
        startLoad(host, clients, partner.play("connect partner " + host.url()));

        long beforeNs = System.nanoTime();
        clients.process().pause(STOP);

        assertAllWorksAgain(clients, partner, System.nanoTime());
        for (String fabric : FABRICS) {
            assertThat(partner.count("try:at." + fabric + ".failed")).isPositive();
            clients.awaitNote("gap in to." + fabric, beforeNs);
        }
        assertThat(partner.notes("gap in from.tcp")).isEmpty();
        Outcomes.assertNoStackTrace(broker);
    }

    /** A client on each fabric publishes, subscribes, asks and answers, and the partner does the other half of each. */
    private static void startLoad(Host host, Cast clients, Cast partner) {
        partner.play("echo at.partner.*", "follow from.ipc", "follow from.tcp");
        for (String fabric : FABRICS) {
            clients.play(
                    "connect " + fabric + " " + (fabric.equals("tcp") ? TCP : host.url()),
                    "follow to." + fabric,
                    "echo at." + fabric,
                    "publish from." + fabric + " 200 1000",
                    "try at.partner." + fabric + " 50");
            partner.play("publish to." + fabric + " 200 10000", "try at." + fabric + " 50");
        }
        awaitTraffic(clients, partner, System.nanoTime());
    }

    private static void assertAllWorksAgain(Cast clients, Cast partner, long returnNs) {
        Map<String, Duration> times = awaitTraffic(clients, partner, returnNs);
        System.out.println("Work went on after " + times);
        assertThat(times).allSatisfy((role, time) -> assertThat(time).as(role).isLessThan(RECOVERY));
    }

    private static Map<String, Duration> awaitTraffic(Cast clients, Cast partner, long sinceNs) {
        Map<String, Duration> times = new TreeMap<>();
        for (String fabric : FABRICS) {
            for (String role : List.of("follow:to." + fabric, "try:at.partner." + fabric)) {
                times.put(role, clients.awaitTraffic(role, sinceNs));
            }
            for (String role : List.of("follow:from." + fabric, "try:at." + fabric)) {
                times.put(role, partner.awaitTraffic(role, sinceNs));
            }
        }
        return times;
    }

    /** The responder has a connection on each fabric, with five requests and five streams from each requester. */
    private static void assertKilledResponderFailsItsRequests(Host host, List<Cast> requesters) {
        Cast responder = new Cast(host)
                .play("connect ipc " + host.url(), "ignore doomed.ipc", "connect tcp " + TCP, "ignore doomed.tcp");
        requesters.forEach(cast -> cast.play("open doomed.ipc 5", "open doomed.tcp 5"));
        FABRICS.forEach(fabric -> responder.process().awaitCount("ignore:doomed." + fabric, 10L * requesters.size()));

        responder.process().kill();
        long killedNs = System.nanoTime();

        List<Duration> times = new ArrayList<>();
        for (Cast requester : requesters) {
            for (String fabric : FABRICS) {
                long failedNs = requester.awaitReport("open:doomed." + fabric + ".RESPONDER_LOST", 10);
                times.add(Duration.ofNanos(failedNs - killedNs));
            }
        }
        System.out.println("The requests of a killed responder failed after " + times);
        assertThat(times).allSatisfy(time -> assertThat(time).isLessThan(AT_ONCE));
    }
}
