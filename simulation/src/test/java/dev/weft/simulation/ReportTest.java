package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.weft.broker.report.ClientReport;
import dev.weft.broker.report.HoldReport;
import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.SubscriptionReport;
import dev.weft.broker.report.Unreached;
import dev.weft.client.Subscribe;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricUrl;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class ReportTest {
    private final World world = new World(1);

    @AfterEach
    void stop() {
        world.close();
    }

    @Test
    void saysWhoIsSlowAndWhoIsHeldByWhomOnBothHosts() {
        world.startMesh("a", "b");
        Reader.active(world, connect("b", "quick"), "other", 1e9);
        Reader slow = Reader.active(world, connect("b", "slow"), "orders.*", 0);
        new Source(1, connect("a", "bystander"), "other", () -> 64).publishSingly(world);
        Source.flood(0, connect("a", "shop"), "orders.eu");
        world.run(Duration.ofSeconds(5));

        SubscriptionReport first = report("b").subscriptions().get(0);
        assertThat(List.of(first.client(), first.pattern(), first.kind())).containsExactly("slow", "orders.*", "hold");
        assertThat(first.holding()).isTrue();
        assertThat(first.queuedBytes()).isGreaterThan(100_000);
        assertThat(first.stalledMs()).isBetween(3000L, 5000L);
        assertThat(report("b").clients().get(0).name()).isEqualTo("slow");
        assertThat(report("b").holds())
                .extracting(HoldReport::pattern, HoldReport::cause, HoldReport::holder, HoldReport::held)
                .containsExactly(tuple("orders.*", "subscriber", "slow", List.of("a")));
        assertThat(report("a").holds())
                .extracting(HoldReport::cause, HoldReport::holder, HoldReport::held)
                .containsExactly(tuple("peer", "b", List.of("shop")));
        assertThat(report("a").holds().get(0).ageMs()).isBetween(3000L, 5000L);

        slow.dispose();
        world.run(Duration.ofSeconds(1));
        assertThat(report("a").holds()).isEmpty();
        assertThat(report("b").clients()).allMatch(client -> client.queuedBytes() == 0);
    }

    @Test
    void aSlowGroupIsNamedAsTheHolder() {
        world.startMesh("a");
        world.await(connect("a", "worker")
                .weft
                .subscribe("jobs", Subscribe.group("crew"))
                .active());
        Source.flood(0, connect("a", "boss"), "jobs");
        world.run(Duration.ofSeconds(2));

        assertThat(report("a").holds())
                .extracting(HoldReport::cause, HoldReport::holder, HoldReport::held)
                .containsExactly(tuple("group", "crew", List.of("boss")));
        assertThat(report("a").subscriptions())
                .allMatch(member -> member.holding() && member.queuedBytes() > 100_000 && member.stalledMs() > 0)
                .extracting(SubscriptionReport::group)
                .containsExactly("crew");
    }

    @Test
    void countsEachClientsMessagesWhetherOrNotTheyTakeALane() {
        world.startBroker(World.settings("a").withMemoryBudget(8L * World.BUDGET));
        Reader reader = Reader.active(world, connect("a", "reader"), "s", 1e9);
        new Source(0, connect("a", "writer"), "s", () -> 64).limit(3000).publishSteadily(world, 4);
        world.runUntil("all have come", () -> reader.received == 3000);
        world.run(Duration.ofSeconds(2));

        Report report = report("a");
        assertThat(world.broker("a").counters().laneMessages()).isBetween(1L, 2999L);
        assertThat(report.clients())
                .extracting(ClientReport::name, ClientReport::messagesIn, ClientReport::messagesOut)
                .containsExactlyInAnyOrder(tuple("writer", 3000L, 0L), tuple("reader", 0L, 3000L));
        assertThat(report.subscriptions().get(0).delivered()).isEqualTo(3000);
        assertThat(report.totals().bytesOut()).isEqualTo(3000 * 64);
        assertThat(report.latencies().counts())
                .anyMatch(count -> count > 0)
                .hasSameSizeAs(report.latencies().upToNs());
    }

    @Test
    void showsEachLinkItsFailoversAndTheAddressesThatDoNotAnswer() {
        world.startBroker(World.settings("a").withPeers(List.of(new FabricUrl("slow", "nowhere"))));
        world.startMesh("b");
        world.run(Duration.ofSeconds(2));
        assertThat(report("a").links())
                .allMatch(link -> link.peer().equals("b") && link.answering() && link.roundTripNs() > 0)
                .extracting(LinkReport::fabric, LinkReport::inUse, LinkReport::failovers)
                .contains(tuple("fast", true, 0L), tuple("slow", false, 0L));

        world.network.cut(link -> link.capabilities() == Network.FAST);
        world.run(Duration.ofSeconds(3));

        assertThat(report("a").links()).extracting(LinkReport::failovers).containsOnly(1L);
        assertThat(world.broker("a").counters().failovers()).isOne();
        assertThat(report("a").unreached()).containsExactly(new Unreached("slow://nowhere", "The link is down."));
    }

    @Test
    void aBrokerThatHasStoppedIsMissedOnlyByThoseWhoListIt() {
        world.startMesh("first", "retired", "crashed", "last");
        world.run(Duration.ofSeconds(1));

        world.broker("retired").stop();
        world.runUntil("it has stopped", () -> !world.hosts().contains("retired"));
        world.brokerProcess("crashed").kill();
        world.run(Duration.ofSeconds(11));

        assertThat(report("first").unreached()).extracting(Unreached::url).containsExactly("slow://crashed");
        assertThat(report("last").unreached()).extracting(Unreached::url).contains("slow://retired");
    }

    @Test
    void anAddressThatOnlyANameHasGivenIsMissedOnlyWhileTheNameGivesIt() {
        world.startBroker(World.settings("a").withPeers(List.of(new FabricUrl("slow", "a"))));
        world.network.lookUps.get(0).onDiscovered(new FabricUrl("slow", "gone"));
        world.run(Duration.ofSeconds(2));
        assertThat(report("a").unreached()).extracting(Unreached::url).containsExactly("slow://gone");

        world.run(Duration.ofSeconds(9));
        assertThat(report("a").unreached()).isEmpty();
    }

    @Test
    void aLongReportIsCutToTheSlowestAndReachesEachWhoAsksAsAsciiJson() {
        world.startMesh("a");
        World.Process client = connect("a", "\"<b>\\é");
        for (int i = 0; i < Report.MAX_ROWS + 10; i++) {
            client.weft.subscribe("idle." + i).subscribe();
        }
        Reader.active(world, client, "last", 0);
        Source.flood(0, connect("a", "writer"), "last");
        world.run(Duration.ofSeconds(1));

        var both = world.await(Mono.zip(client.weft.report(), client.weft.report()));

        assertThat(report("a").subscriptions()).hasSize(Report.MAX_ROWS).first().matches(SubscriptionReport::holding);
        assertThat(List.of(both.getT1(), both.getT2()))
                .allSatisfy(json -> assertThat(json)
                        .startsWith("{\"name\":\"a\",\"mesh\":\"weft\",\"uptimeNs\":")
                        .contains("\"subscriptions\":1011,", "\"name\":\"\\\"\\u003cb>\\\\\\u00e9\"")
                        .endsWith("\"links\":[],\"unreached\":[],\"consumers\":[],\"consumerCount\":0}")
                        .hasSizeGreaterThan(100_000));
    }

    @Test
    void askingFailsWhenTheBrokerDiesFirst() {
        world.startMesh("a");
        Mono<String> report = connect("a", "asker").weft.report();
        world.after(Duration.ZERO, world.brokerProcess("a")::kill);

        assertThatThrownBy(() -> world.await(report)).hasMessageContaining("no broker");
    }

    private World.Process connect(String host, String name) {
        return world.connect(
                host, WeftOptions.defaults().withMemoryBudget(4L * World.BUDGET).withName(name));
    }

    private Report report(String host) {
        return world.broker(host).report();
    }
}
