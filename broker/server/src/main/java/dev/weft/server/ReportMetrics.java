package dev.weft.server;

import static dev.weft.server.Series.labels;

import dev.weft.broker.report.HoldReport;
import dev.weft.broker.report.LinkReport;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.SubscriptionReport;
import dev.weft.broker.report.Unreached;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The metrics of peers, slow subscribers, holds and streams. Each scrape makes them anew from one report, so none goes stale. */
final class ReportMetrics implements MultiCollector {
    private static final String HIDDEN = "(hidden)";
    private static final int MOST_LINKS_SHOWN_ALL = 128;

    private final Supplier<Report> reports;
    private final @Nullable StoreWatch store;
    private final BooleanSupplier showsNames;
    private final Labels common;

    /** {@code showsNames} is asked at each scrape whether its caller may see the names of clients and subjects. */
    ReportMetrics(Supplier<Report> reports, @Nullable StoreWatch store, Tags tags, BooleanSupplier showsNames) {
        this.showsNames = showsNames;
        this.reports = reports;
        this.store = store;
        common = Labels.of(
                tags.stream().map(Tag::getKey).toList(),
                tags.stream().map(Tag::getValue).toList());
    }

    @Override
    public MetricSnapshots collect() {
        Report report = reports.get();
        var series = new Series(common);
        List<LinkReport> links = worthShowing(report.links());
        addLinks(links, series);
        addPeers(links, series);
        addUnreached(report.unreached(), series);
        addSlowSubscribers(report.subscriptions(), series);
        addHolds(report.holds(), series);
        if (store != null) {
            StoreMetrics.add(store, series);
        }
        return series.finish();
    }

    /** A series for each pair of brokers in a large mesh would be millions, so there those that have carried nothing and are sound are left out. */
    static List<LinkReport> worthShowing(List<LinkReport> links) {
        return links.stream()
                .filter(link -> links.size() <= MOST_LINKS_SHOWN_ALL
                        || link.messagesIn() + link.messagesOut() > 0
                        || !link.answering())
                .toList();
    }

    private static void addLinks(List<LinkReport> links, Series series) {
        var inUse = series.gauge("weft_peer_link_in_use", "Whether messages to the peer take this link");
        var answering = series.gauge("weft_peer_link_answering", "Whether the link's pings are answered");
        var roundTrip = series.gauge("weft_peer_link_round_trip_seconds", "The link's latest round trip");
        var packets = series.counter("weft_peer_link_packets", "Packets sent on the link");
        var retransmits = series.counter("weft_peer_link_retransmits", "Of those, the ones that were sent again");
        var window = series.gauge("weft_peer_link_window_bytes", "How much the link lets be on its way");
        for (LinkReport link : links) {
            // The port of a link that was accepted is another each time.
            String address =
                    link.fabric().matches("tcp|ofi") ? link.address().replaceFirst(":\\d+$", "") : link.address();
            Labels labels = labels("peer", link.peer(), "fabric", link.fabric(), "address", address);
            inUse.add(link.inUse() ? 1 : 0, labels);
            answering.add(link.answering() ? 1 : 0, labels);
            if (link.roundTripNs() > 0) {
                roundTrip.add(link.roundTripNs() / 1e9, labels);
            }
            packets.add((double) link.packets(), labels);
            retransmits.add((double) link.retransmits(), labels);
            window.add((double) link.windowBytes(), labels);
        }
    }

    /** Each of a peer's links repeats these figures. */
    private static void addPeers(List<LinkReport> links, Series series) {
        var messages = series.counter("weft_peer_messages", "Messages from and to the peer");
        var failovers = series.counter("weft_peer_failovers", "How often messages to the peer left a link that failed");
        var unacknowledged = series.gauge("weft_peer_unacknowledged_bytes", "Sent to the peer and not acknowledged");
        links.stream().filter(LinkReport::inUse).forEach(link -> {
            Labels peer = labels("peer", link.peer());
            messages.add((double) link.messagesIn(), peer.add("direction", "in"));
            messages.add((double) link.messagesOut(), peer.add("direction", "out"));
            failovers.add((double) link.failovers(), peer);
            unacknowledged.add((double) link.unacknowledgedBytes(), peer);
        });
    }

    private static void addUnreached(List<Unreached> addresses, Series series) {
        var unreached = series.gauge("weft_peer_unreached", "An address that the broker dials in vain");
        addresses.forEach(address -> unreached.add(1, labels("address", address.url())));
    }

    private void addSlowSubscribers(List<SubscriptionReport> subscriptions, Series series) {
        var queued = series.gauge("weft_subscriber_queued_bytes", "What waits in the broker for a slow subscriber");
        var stalled =
                series.gauge("weft_subscriber_stalled_seconds", "How long it has held publishers, taking nothing");
        for (SubscriptionReport each : subscriptions) {
            if (each.slow()) {
                Labels labels = labels(
                        "client",
                        name(each.client()),
                        "pattern",
                        name(each.pattern()),
                        "group",
                        name(each.group()),
                        "kind",
                        each.kind());
                queued.add((double) each.queuedBytes(), labels);
                stalled.add(each.stalledMs() / 1e3, labels);
            }
        }
    }

    private void addHolds(List<HoldReport> holds, Series series) {
        var age = series.gauge("weft_hold_age_seconds", "How long publishers of the pattern have been held");
        var held = series.gauge("weft_held", "A client or peer that sent to a held pattern lately");
        for (HoldReport hold : holds) {
            Labels labels =
                    labels("pattern", name(hold.pattern()), "cause", hold.cause(), "holder", name(hold.holder()));
            age.add(hold.ageMs() / 1e3, labels);
            hold.held().forEach(sender -> held.add(1, labels.merge(labels("sender", name(sender)))));
        }
    }

    private String name(String text) {
        return text.isEmpty() || showsNames.getAsBoolean() ? text : HIDDEN;
    }
}
