package dev.weft.cli.doctor;

import static dev.weft.cli.doctor.Finding.Status.FAILURE;
import static dev.weft.cli.doctor.Finding.Status.OK;
import static dev.weft.cli.doctor.Finding.Status.WARNING;
import static dev.weft.cli.doctor.Found.assertFound;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.report.ClientReport;
import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.HoldReport;
import dev.weft.broker.report.Latencies;
import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.SubscriptionReport;
import dev.weft.broker.report.Totals;
import dev.weft.broker.report.Unreached;
import dev.weft.protocol.stream.ConsumerFacts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportChecksTest {
    private final List<ClientReport> clients = new ArrayList<>();
    private final List<SubscriptionReport> subscriptions = new ArrayList<>();
    private final List<ConsumerReport> consumers = new ArrayList<>();
    private final List<HoldReport> holds = new ArrayList<>();
    private final List<LinkReport> links = new ArrayList<>();
    private final List<Unreached> unreached = new ArrayList<>();

    @Test
    void brokerThatIsStoppingOrNearlyFullIsAWarning() {
        assertFound(broker(false, 89), OK, "2 other clients", "");
        assertFound(broker(false, 91), WARNING, "91 MiB of its memory budget of 100 MiB", "");
        assertFound(broker(true, 0), WARNING, "stopping", "");
    }

    @Test
    void holderIsAWarningAndOneThatTakesNothingAFailure() {
        subscriptions.add(subscription("keen", false, 0));
        assertFound(SubscribersCheck.judge(report()), OK, "holds no publisher", "");

        subscriptions.set(0, subscription("slow", true, 4999));
        assertFound(SubscribersCheck.judge(report()), WARNING, "'slow' holds the publishers of 'orders.>'", "");

        subscriptions.set(0, subscription("stuck", true, 7000));
        assertFound(SubscribersCheck.judge(report()), FAILURE, "nothing for 7 s", "");
    }

    @Test
    void natsClientIsNotToldToUseAnOverflowPolicy() {
        subscriptions.add(subscription("slow", true, 0));
        assertThat(SubscribersCheck.judge(report()).getFirst().fix()).contains("overflow");

        clients.add(new ClientReport("1", "slow", "anonymous", "nats", "there", 1, 0, 0, 0, 0, 0));
        assertThat(SubscribersCheck.judge(report()).getFirst().fix())
                .contains("hold: false")
                .doesNotContain("overflow");
    }

    @Test
    void stalledOneIsShownAmongMany() {
        for (int i = 0; i < 30; i++) {
            subscriptions.add(subscription("slow", true, 0));
        }
        subscriptions.add(subscription("stuck", true, 9000));

        List<Finding> findings = SubscribersCheck.judge(report());

        assertThat(findings).hasSize(11);
        assertFound(findings.getFirst(), FAILURE, "'stuck'", "");
        assertFound(findings.getLast(), WARNING, "21 more", "");
    }

    @Test
    void consumerThatDoesNotKeepUpIsAWarningThatSaysWhy() {
        assertThat(ConsumersCheck.judge(report())).isEmpty();
        consumers.add(consumer(ConsumerFacts.OK));
        assertFound(ConsumersCheck.judge(report()), OK, "1 consumer, and none is behind", "");

        consumers.set(0, consumer(ConsumerFacts.BEHIND));
        assertFound(ConsumersCheck.judge(report()), WARNING, "2,478 behind, and a message has waited 12 s", "");
        consumers.set(0, consumer(ConsumerFacts.UNATTENDED));
        assertFound(ConsumersCheck.judge(report()), WARNING, "has no members", "");
        consumers.set(0, consumer(ConsumerFacts.PAUSED));
        assertFound(ConsumersCheck.judge(report()), WARNING, "paused", "weft stream resume orders billing");

        consumers.addAll(Collections.nCopies(30, consumer(ConsumerFacts.BEHIND)));
        assertThat(ConsumersCheck.judge(report()))
                .hasSize(11)
                .last()
                .matches(rest -> rest.detail().startsWith("21 more"));
    }

    @Test
    void holdFromAfarNamesThePeer() {
        holds.add(new HoldReport("orders.>", "peer", "south", 10, List.of()));
        assertFound(SubscribersCheck.judge(report()), WARNING, "A subscriber on 'south'", "");

        holds.set(0, new HoldReport("orders.>", "link", "south", 10, List.of()));
        assertFound(SubscribersCheck.judge(report()), WARNING, "full link to 'south'", "");
    }

    @Test
    void tcpIsAWarningOnlyWhereOpenMxWasMeant() {
        links.add(link("tcp", true, "the only link", true, -1, -1));
        assertFound(LinksCheck.judge(report(), false), OK, "'south' by tcp", "");
        assertFound(LinksCheck.judge(report(), true), WARNING, "TCP and not Open-MX", "");

        links.set(0, link("tcp", true, "omx is down", true, -1, -1));
        assertFound(LinksCheck.judge(report(), false), WARNING, "omx is down", "");
    }

    @Test
    void silentLinkFailsOnlyIfMessagesTakeIt() {
        links.add(link("omx", true, "the only link", false, 0, 0));
        assertFound(LinksCheck.judge(report(), true), FAILURE, "omx link to 'south'", "");

        links.set(0, link("omx", true, "the best link; tcp is down", true, 0, 0));
        links.add(link("tcp", false, "the best link; tcp is down", false, -1, -1));
        assertFound(LinksCheck.judge(report(), true), WARNING, "tcp link to 'south'", "");
    }

    @Test
    void retransmitsCountAsAShareOfEnoughPackets() {
        links.add(link("omx", true, "the only link", true, 20, 5));
        assertFound(LinksCheck.judge(report(), true), OK, "by omx", "");

        links.set(0, link("omx", true, "the only link", true, 100_000, 2000));
        assertFound(LinksCheck.judge(report(), true), OK, "by omx", "");

        links.set(0, link("omx", true, "the only link", true, 1000, 53));
        assertFound(LinksCheck.judge(report(), true), WARNING, "5.3% of its 1000", "");
    }

    @Test
    void unreachedPeerHasTheBrokersOwnCauseAndRemedy() {
        unreached.add(new Unreached("tcp://b:1", "The certificate 'St. Anne' of b isn't trusted. Use one CA. Now."));

        assertThat(LinksCheck.judge(report(), false))
                .containsExactly(Finding.failure(
                        "peers", "tcp://b:1: The certificate 'St. Anne' of b isn't trusted.", "Use one CA. Now."));
    }

    private Finding broker(boolean stopping, long usedMib) {
        return BrokerCheck.judge(new Visit("ipc:///d", Visit.Outcome.REPORTED, report(stopping, usedMib), ""), true);
    }

    private Report report() {
        return report(false, 0);
    }

    private Report report(boolean stopping, long usedMib) {
        var totals = new Totals(3, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, usedMib * Words.MIB, 100 * Words.MIB);
        var latencies = new Latencies(List.of(), List.of());
        return new Report(
                "north",
                "weft",
                1,
                stopping,
                totals,
                latencies,
                clients,
                subscriptions,
                holds,
                links,
                unreached,
                consumers,
                consumers.size());
    }

    private static ConsumerReport consumer(String state) {
        return new ConsumerReport("orders", "billing", state, 2478, 64, 12_000, 1, List.of("1"));
    }

    private static SubscriptionReport subscription(String client, boolean holding, long stalledMs) {
        return new SubscriptionReport("1", client, 1, "orders.>", "", "hold", 0, 1 << 20, holding, stalledMs);
    }

    private static LinkReport link(
            String fabric, boolean inUse, String why, boolean answering, long packets, long resent) {
        return new LinkReport("south", fabric, "there", inUse, why, answering, 1, packets, resent, -1, 0, 0, 0, 0);
    }
}
