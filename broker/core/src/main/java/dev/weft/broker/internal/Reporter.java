package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.BrokerSettings;
import dev.weft.broker.Denial;
import dev.weft.broker.Direction;
import dev.weft.broker.DropReason;
import dev.weft.broker.internal.client.Client;
import dev.weft.broker.internal.client.ConsumerLags;
import dev.weft.broker.internal.client.Subscription;
import dev.weft.broker.internal.client.Subscriptions;
import dev.weft.broker.internal.discovery.Connector;
import dev.weft.broker.internal.flow.Holds;
import dev.weft.broker.internal.flow.MemoryBudget;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.broker.internal.stats.LatencyHistogram;
import dev.weft.broker.report.ClientReport;
import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.SubscriptionReport;
import dev.weft.broker.report.Totals;
import dev.weft.fabric.LinkFigures;
import dev.weft.protocol.LinkState;
import dev.weft.protocol.Session;
import dev.weft.protocol.sbe.Policy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.agrona.concurrent.NanoClock;

/** Makes the broker's report, which looks once at each subscription. */
final class Reporter {
    private static final Comparator<Subscription> MOST_WAITING_FIRST =
            Comparator.comparingLong(Subscription::queuedBytes).reversed();

    private final BrokerSettings settings;
    private final Subscriptions subscriptions;
    private final Mesh mesh;
    private final Holds holds;
    private final MemoryBudget budget;
    private final Counters counters;
    private final LatencyHistogram latencies;
    private final NanoClock clock;
    private final Sessions sessions;
    private final Connector connector;
    private final ConsumerLags lags;
    private final long startedNs;

    Reporter(
            BrokerSettings settings,
            Subscriptions subscriptions,
            Mesh mesh,
            Holds holds,
            MemoryBudget budget,
            Counters counters,
            LatencyHistogram latencies,
            NanoClock clock,
            Sessions sessions,
            Connector connector,
            ConsumerLags lags) {
        this.lags = lags;
        this.settings = settings;
        this.subscriptions = subscriptions;
        this.mesh = mesh;
        this.holds = holds;
        this.budget = budget;
        this.counters = counters;
        this.latencies = latencies;
        this.clock = clock;
        this.sessions = sessions;
        this.connector = connector;
        startedNs = clock.nanoTime();
    }

    /** All who have asked since the last tick share one report, so asking cannot keep the broker busy. */
    void tick(boolean stopping) {
        if (sessions.anyAwaitsReport()) {
            byte[] json = report(stopping).toJson().getBytes(UTF_8);
            sessions.clients().stream().filter(client -> client.awaitsReport).forEach(client -> {
                client.awaitsReport = false;
                client.control().report(json, false);
            });
        }
    }

    Report report(boolean stopping) {
        return new Report(
                settings.name(),
                settings.mesh().name(),
                clock.nanoTime() - startedNs,
                stopping,
                totals(),
                latencies.report(),
                sessions.clients().stream()
                        .map(Reporter::describe)
                        .sorted(Comparator.comparingLong(ClientReport::queuedBytes)
                                .reversed())
                        .limit(Report.MAX_ROWS)
                        .toList(),
                subscriptions(),
                holds.report().limit(Report.MAX_ROWS).toList(),
                links(),
                connector.unreached().limit(Report.MAX_ROWS).toList(),
                lags.worstFirst(),
                lags.count());
    }

    private Totals totals() {

        long unwanted = counters.dropped(DropReason.NO_SUBSCRIBER);
        return new Totals(
                sessions.clientCount(),
                subscriptions.size(),
                mesh.status().size(),
                counters.lanes(),
                overFabrics(fabric -> counters.messages(fabric, Direction.IN)),
                overFabrics(fabric -> counters.messages(fabric, Direction.OUT)),
                overFabrics(fabric -> counters.bytes(fabric, Direction.IN)),
                overFabrics(fabric -> counters.bytes(fabric, Direction.OUT)),
                unwanted,
                Arrays.stream(DropReason.values()).mapToLong(counters::dropped).sum() - unwanted,
                counters.gaps(),
                Arrays.stream(Denial.values()).mapToLong(counters::denied).sum(),
                budget.usedBytes(),
                settings.memoryBudgetBytes());
    }

    private long overFabrics(ToLongFunction<String> count) {
        return counters.fabrics().stream().mapToLong(count).sum();
    }

    private List<SubscriptionReport> subscriptions() {
        var kept = new PriorityQueue<>(MOST_WAITING_FIRST.reversed());
        for (Subscription each : subscriptions.all()) {
            if (kept.size() < Report.MAX_ROWS) {
                kept.add(each);
            } else if (each.queuedBytes() > kept.element().queuedBytes()) {
                kept.remove();
                kept.add(each);
            }
        }
        return kept.stream()
                .sorted(MOST_WAITING_FIRST
                        .thenComparing(each -> each.client.remote.name())
                        .thenComparingLong(each -> each.client.id())
                        .thenComparingInt(each -> each.id))
                .map(Reporter::describe)
                .toList();
    }

    private List<LinkReport> links() {
        var links = new ArrayList<LinkReport>();
        mesh.tell(peer -> peer.session().links().forEach(state -> links.add(describe(peer, state))));
        return List.copyOf(links);
    }

    private static ClientReport describe(Client client) {
        return new ClientReport(
                id(client),
                client.remote.name(),
                client.access.identity,
                client.fabric(),
                client.link().remote(),
                client.subscriptions().size(),
                client.messagesIn,
                client.messagesOut,
                client.sendQueue.queuedBytes()
                        + client.subscriptions().stream()
                                .mapToLong(Subscription::queuedBytes)
                                .sum(),
                client.access.denials(),
                client.session().roundTripNs());
    }

    private static SubscriptionReport describe(Subscription subscription) {
        return new SubscriptionReport(
                id(subscription.client),
                subscription.client.remote.name(),
                subscription.id,
                new String(subscription.terms.pattern(), UTF_8),
                new String(subscription.terms.group(), UTF_8),
                kind(subscription.terms.policy()),
                subscription.sendQueue.delivered(),
                subscription.queuedBytes(),
                subscription.isHolding(),
                TimeUnit.NANOSECONDS.toMillis(subscription.stalledNs()));
    }

    private static LinkReport describe(Peer peer, LinkState state) {
        Session session = peer.session();
        LinkFigures figures = state.link().figures();
        return new LinkReport(
                peer.remote.name(),
                state.link().capabilities().scheme(),
                state.link().remote(),
                state.inUse(),
                session.whyThisLink(),
                state.answering(),
                session.isDormant() ? 0 : state.roundTripNs(),
                figures.packets(),
                figures.retransmits(),
                figures.windowBytes(),
                session.unacknowledgedBytes(),
                session.failovers(),
                peer.messagesIn,
                peer.messagesOut);
    }

    private static String id(Client client) {
        return HexFormat.of().toHexDigits(client.id());
    }

    private static String kind(Policy policy) {
        return switch (policy) {
            case DROP_OLDEST -> "drop-oldest";
            case LATEST -> "latest";
            case FAIL -> "fail";
            case GROUP, KEYED_GROUP -> "group";
            case RESPONDER -> "responder";
            default -> "hold";
        };
    }
}
