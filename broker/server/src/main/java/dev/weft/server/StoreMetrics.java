package dev.weft.server;

import static dev.weft.server.Series.labels;

import dev.weft.protocol.stream.ConsumerFacts;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.streams.StoreStatus;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Comparator;
import java.util.List;

/** The metrics of a store, its streams, their consumers, and its part in replication. */
final class StoreMetrics {
    private static final int MAX_CONSUMERS = 2048;
    private static final List<String> ROLES = List.of("leader", "follower", "electing", "refilling", "failed");

    private StoreMetrics() {}

    private record Named(Labels labels, ConsumerFacts info) {}

    static void add(StoreWatch store, Series series) {
        series.gauge("weft_store_silent_seconds", "How long ago the store's thread last answered")
                .add(store.silentNs() / 1e9, Labels.EMPTY);
        store.status().ifPresent(status -> {
            series.gauge("weft_store_bytes", "What the streams take on this disk")
                    .add((double) status.bytes(), Labels.EMPTY);
            series.gauge("weft_store_free_bytes", "How much more may be stored")
                    .add((double) status.freeBytes(), Labels.EMPTY);
            series.gauge("weft_store_damages", "Damaged places met in the streams since the start")
                    .add((double) status.damages(), Labels.EMPTY);
            series.gauge("weft_store_streams", "Streams that it serves, whether or not they have series")
                    .add(status.streams().size(), Labels.EMPTY);
            series.gauge("weft_store_consumers", "Their consumers, likewise")
                    .add(
                            status.streams().stream()
                                    .mapToInt(stream -> stream.consumers().size())
                                    .sum(),
                            Labels.EMPTY);
            addStreams(status.streams(), series);
            addConsumers(status.streams(), series);
            if (status.replica() != null) {
                addReplica(status.replica(), series);
            }
        });
    }

    private static void addStreams(List<StreamFacts> streams, Series series) {
        var bytes = series.gauge("weft_stream_bytes", "What the stream's messages take on one disk");
        var messages = series.gauge("weft_stream_messages", "Messages that the stream keeps");
        var stored = series.counter("weft_stream_stored", "Messages that the stream has ever stored");
        var gaps = series.counter("weft_stream_gaps", "How often plain messages may have passed uncaptured");
        var fill = series.gauge("weft_stream_fill_ratio", "How near it is to the limit at which it refuses messages");
        // Those that an alert may be about come first, since only so many get series.
        var order = Comparator.comparing((StreamFacts stream) -> stream.gaps() == 0)
                .thenComparingDouble(stream -> -fillOf(stream))
                .thenComparingLong(stream -> -stream.bytes());
        for (StreamFacts stream : streams.stream().sorted(order).toList()) {
            Labels labels = labels("stream", stream.config().name());
            bytes.add((double) stream.bytes(), labels);
            messages.add((double) stream.messages(), labels);
            stored.add((double) stream.last(), labels);
            gaps.add((double) stream.gaps(), labels);
            fill.add(fillOf(stream), labels);
        }
    }

    /** Negative for a stream that never refuses, since it has no limit or drops its oldest messages. */
    private static double fillOf(StreamFacts stream) {
        StreamConfig config = stream.config();
        return config.refusesWhenFull()
                ? Math.max(
                        shareOf(stream.bytes(), config.maxBytes()),
                        shareOf(stream.messages() + stream.delayed(), config.maxMessages()))
                : -1;
    }

    private static double shareOf(long amount, long limit) {
        return limit == 0 ? -1 : (double) amount / limit;
    }

    private static void addConsumers(List<StreamFacts> streams, Series series) {
        var lag = series.gauge("weft_consumer_lag_messages", "Messages that the consumer has not acknowledged")
                .upTo(MAX_CONSUMERS);
        var out = series.gauge("weft_consumer_unacknowledged_messages", "Of those, the delivered ones")
                .upTo(MAX_CONSUMERS);
        var position = series.gauge("weft_consumer_position", "The first sequence number that it has not acknowledged")
                .upTo(MAX_CONSUMERS);
        var missed = series.counter(
                        "weft_consumer_missed", "Messages that were removed before it had acknowledged them")
                .upTo(MAX_CONSUMERS);
        var paused = series.gauge("weft_consumer_paused", "1 while the consumer is paused, and else absent")
                .upTo(MAX_CONSUMERS);
        streams.stream()
                .flatMap(stream -> stream.consumers().stream()
                        .map(info ->
                                new Named(labels("stream", stream.config().name(), "consumer", info.name()), info)))
                .sorted(Comparator.comparing((Named each) -> each.info.missed() == 0)
                        .thenComparingLong(each -> -each.info.lag()))
                .forEachOrdered(each -> {
                    lag.add((double) each.info.lag(), each.labels);
                    out.add(each.info.unacknowledged(), each.labels);
                    position.add((double) each.info.position(), each.labels);
                    missed.add((double) each.info.missed(), each.labels);
                    if (each.info.isPaused()) {
                        paused.add(1, each.labels);
                    }
                });
    }

    private static void addReplica(StoreStatus.Replica replica, Series series) {
        var roles = series.gauge("weft_replica_role", "Whether the storage broker has this role");
        ROLES.forEach(role -> roles.add(role.equals(replica.role()) ? 1 : 0, labels("role", role)));
        series.gauge("weft_replica_missing_messages", "Messages that it has yet to copy from the others")
                .add((double) replica.missingMessages(), Labels.EMPTY);
        if (replica.role().equals("leader")) {
            series.gauge("weft_replicas_absent", "Storage brokers that do not answer the leader")
                    .add(replica.absentReplicas(), Labels.EMPTY);
            series.gauge("weft_replica_lag_bytes", "How far the slowest that answers is behind the leader's log")
                    .add((double) replica.lagBytes(), Labels.EMPTY);
        }
    }
}
