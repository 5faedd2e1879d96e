package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Cast;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Each of three brokers is restarted in turn, and its clients notice nothing but their moves. Any gap, any number out of
 * turn and any failed request ends the process that meets it.
 */
@Order(3)
class RollingRestartTest {
    private static final List<String> NAMES = List.of("a", "b", "c");

    @RegisterExtension
    final Lab lab = new Lab();

    private final List<Host> hosts = new ArrayList<>();
    private final List<Cast> casts = new ArrayList<>();

    @Test
    void noMessageIsLostAndNoRequestFails() {
        Segment segment = lab.segment();
        for (String name : NAMES) {
            Host host = segment.host(name);
            segment.cable(host).address(address(hosts.size()));
            hosts.add(host);
            casts.add(new Cast(host));
        }
        List<Child> brokers =
                IntStream.range(0, NAMES.size()).mapToObj(this::startBroker).toList();
        brokers.forEach(broker -> broker.awaitLog("ready"));
        startLoad();

        for (int i = 0; i < NAMES.size(); i++) {
            long beforeNs = System.nanoTime();
            brokers.get(i).signal("TERM").awaitExit();
            Outcomes.assertNoStackTrace(brokers.get(i));
            awaitMove(i, NAMES.get(next(i)), beforeNs);
            awaitTraffic();
            startBroker(i).awaitLog("ready");
            awaitMove(i, NAMES.get(i), beforeNs);
            awaitTraffic();
        }

        casts.forEach(cast -> cast.play("stop"));
        for (int i = 0; i < NAMES.size(); i++) {
            assertAllWasDeliveredFrom(i);
        }
        casts.getLast().awaitNote("end of pages", 0);
        long pages = casts.getFirst().count("stream:pages");
        assertThat(casts.getLast().process().awaitCount("read:pages", pages)).isEqualTo(pages);
        Loads.assertEachJobIsDoneOnce(casts.getFirst().count("publish:jobs"), List.of(), casts);
    }

    private Child startBroker(int i) {
        return hosts.get(i).broker("--insecure", "--interface", Segment.INTERFACE, "--listen", tcpUrl(i));
    }

    /** Each host has two clients, so that two move at once: one that takes work, and one that makes it. */
    private void startLoad() {
        for (int i = 0; i < NAMES.size(); i++) {
            Cast cast = casts.get(i).play("connect taker " + urls(i));
            Loads.awaitPeers(cast, NAMES.get(next(i)), NAMES.get(next(next(i))));
            cast.play(
                    "subscribe from.a",
                    "subscribe from.b",
                    "subscribe from.c",
                    "echo echo." + NAMES.get(i),
                    "work jobs worker 5");
        }
        casts.getFirst().play("stream pages 200");
        for (int i = 0; i < NAMES.size(); i++) {
            casts.get(i)
                    .play(
                            "connect maker " + urls(i),
                            "publish from." + NAMES.get(i) + " 300 200",
                            "ask echo." + NAMES.get(next(i)) + " 50");
        }
        casts.getFirst().play("publish jobs 250 100");
        casts.getLast().play("read pages");
        awaitTraffic();
    }

    private void awaitMove(int host, String broker, long afterNs) {
        casts.get(host).awaitNote("taker MOVED " + broker, afterNs);
        casts.get(host).awaitNote("maker MOVED " + broker, afterNs);
    }

    private void awaitTraffic() {
        long nowNs = System.nanoTime();
        for (int i = 0; i < NAMES.size(); i++) {
            Cast cast = casts.get(i);
            NAMES.forEach(name -> cast.awaitTraffic("subscribe:from." + name, nowNs));
            cast.awaitTraffic("ask:echo." + NAMES.get(next(i)), nowNs);
        }
        casts.getLast().awaitTraffic("read:pages", nowNs);
    }

    private void assertAllWasDeliveredFrom(int host) {
        Cast cast = casts.get(host);
        casts.forEach(subscriber -> Loads.assertAllArrive("from." + NAMES.get(host), cast, subscriber));
        String subject = "echo." + NAMES.get(next(host));
        long asked = cast.count("ask:" + subject);
        assertThat(cast.count("ask:" + subject + ".answered")).isEqualTo(asked);
        assertThat(casts.get(next(host)).process().awaitCount("echo:" + subject, asked))
                .isEqualTo(asked);
        assertThat(cast.count("jobs")).isPositive();
        assertThat(cast.notes("\\w+ DISCONNECTED")).isEmpty();
    }

    private String urls(int host) {
        return hosts.get(host).url() + "," + tcpUrl(next(host));
    }

    private static int next(int host) {
        return (host + 1) % NAMES.size();
    }

    private static String tcpUrl(int host) {
        return "tcp://" + address(host) + ":7400";
    }

    private static String address(int host) {
        return "192.0.2." + (host + 1);
    }
}
