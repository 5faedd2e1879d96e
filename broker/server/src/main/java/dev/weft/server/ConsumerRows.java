package dev.weft.server;

import dev.weft.broker.report.ConsumerReport;
import dev.weft.broker.report.Report;
import dev.weft.protocol.stream.ConsumerFacts;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.streams.StoreStatus;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;

/** Makes the consumers in each status of a store into rows of its broker's report. Only one thread may use it. */
final class ConsumerRows implements Consumer<StoreStatus> {
    private final ObjIntConsumer<List<ConsumerReport>> listener;
    private boolean hadConsumers;

    /** The listener gets the worst consumers, and the number of all. */
    ConsumerRows(ObjIntConsumer<List<ConsumerReport>> listener) {
        this.listener = listener;
    }

    @Override
    public void accept(StoreStatus status) {
        List<ConsumerReport> all = status.streams().stream()
                .flatMap(stream -> stream.consumers().stream().map(consumer -> describe(stream, consumer)))
                .sorted(ConsumerReport.WORST_FIRST)
                .toList();
        if (hadConsumers || !all.isEmpty()) {
            listener.accept(all.stream().limit(Report.MAX_ROWS).toList(), all.size());
        }
        hadConsumers = !all.isEmpty();
    }

    private static ConsumerReport describe(StreamFacts stream, ConsumerFacts consumer) {
        return new ConsumerReport(
                stream.config().name(),
                consumer.name(),
                consumer.state(),
                consumer.lag(),
                consumer.unacknowledged(),
                consumer.waitedMs(),
                consumer.clients().length,
                Arrays.stream(consumer.clients())
                        .distinct()
                        .mapToObj(HexFormat.of()::toHexDigits)
                        .toList());
    }
}
