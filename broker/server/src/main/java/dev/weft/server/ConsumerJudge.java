package dev.weft.server;

import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.Report;
import dev.weft.protocol.stream.ConsumerFacts;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.streams.StoreStatus;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.agrona.concurrent.NanoClock;

/** Works out from one status of a store after another which consumers keep up. Only one thread may use it. */
final class ConsumerJudge implements Consumer<StoreStatus> {
    /** A consumer is behind if so many messages have not been given out, or if one has waited so long. */
    private static final long BEHIND_MESSAGES = 1000;

    private static final long BEHIND_NS = TimeUnit.SECONDS.toNanos(10);

    private final ObjIntConsumer<List<ConsumerReport>> listener;
    private final NanoClock clock;
    private Map<Key, Mark> marks = Map.of();
    private boolean hadConsumers;

    private record Key(long stream, long consumer) {}

    /**
     * The stream's end at some time. Until the consumer has passed it, its oldest message has waited since then.
     *
     * @param wasLate whether it took too long to pass the mark before this one
     */
    private record Mark(long sequence, long atNs, boolean wasLate) {}

    /** The listener gets the worst consumers, and the number of all. */
    ConsumerJudge(ObjIntConsumer<List<ConsumerReport>> listener, NanoClock clock) {
        this.listener = listener;
        this.clock = clock;
    }

    @Override
    public void accept(StoreStatus status) {
        long nowNs = clock.nanoTime();
        Map<Key, Mark> next = new HashMap<>();
        List<ConsumerReport> all = new ArrayList<>();
        for (StreamFacts stream : status.streams()) {
            for (ConsumerFacts consumer : stream.consumers()) {
                var key = new Key(stream.id(), consumer.id());
                Mark mark = marks.get(key);
                if (mark == null || consumer.lag() == 0) {
                    mark = new Mark(stream.last(), nowNs, false);
                } else if (consumer.position() > mark.sequence) {
                    mark = new Mark(stream.last(), nowNs, nowNs - mark.atNs >= BEHIND_NS);
                }
                next.put(key, mark);
                all.add(describe(stream, consumer, nowNs - mark.atNs, mark.wasLate));
            }
        }
        marks = next;
        if (hadConsumers || !all.isEmpty()) {
            listener.accept(
                    all.stream()
                            .sorted(ConsumerReport.WORST_FIRST)
                            .limit(Report.MAX_ROWS)
                            .toList(),
                    all.size());
        }
        hadConsumers = !all.isEmpty();
    }

    private static ConsumerReport describe(StreamFacts stream, ConsumerFacts consumer, long waitedNs, boolean wasLate) {
        return new ConsumerReport(
                stream.config().name(),
                consumer.name(),
                stateOf(consumer, wasLate || waitedNs >= BEHIND_NS),
                consumer.lag(),
                consumer.unacknowledged(),
                TimeUnit.NANOSECONDS.toMillis(waitedNs),
                consumer.clients().length,
                Arrays.stream(consumer.clients())
                        .distinct()
                        .mapToObj(HexFormat.of()::toHexDigits)
                        .toList());
    }

    private static String stateOf(ConsumerFacts consumer, boolean isLate) {
        if (consumer.isPaused()) {
            return ConsumerReport.PAUSED;
        } else if (consumer.lag() > 0 && consumer.clients().length == 0) {
            return ConsumerReport.UNATTENDED;
        }
        return isLate || consumer.lag() - consumer.unacknowledged() >= BEHIND_MESSAGES
                ? ConsumerReport.BEHIND
                : ConsumerReport.OK;
    }
}
