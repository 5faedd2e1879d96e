package dev.weft.streams.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.ConsumerConfig;
import dev.weft.protocol.stream.Filters;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Cause;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.Start;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.StoredStream;
import java.util.Comparator;
import java.util.List;

/** Sees to it that each message of a work queue is for one consumer, which acknowledges it. */
final class WorkQueues {
    private WorkQueues() {}

    /** Throws a {@link Refusal} if the stream's consumers would not do for a work queue. */
    static void requireFittingConsumers(StoredStream stream) {
        // Filters overlap only if what one has before its wildcards begins the other.
        @SuppressWarnings("ArrayRecordComponent") // never compared
        record Filter(String consumer, byte[] pattern, String stem) {}
        stream.consumers.values().forEach(each -> requireAcks(stream, each.name, each.config));
        List<Filter> filters = stream.consumers.values().stream()
                .flatMap(each -> Filters.patternsOf(each.filter).stream()
                        .map(pattern ->
                                new Filter(each.name, pattern, (new String(pattern, UTF_8) + ".").split("[*>]", 2)[0])))
                .sorted(Comparator.comparing(Filter::stem))
                .toList();
        for (int i = 0; i < filters.size(); i++) {
            Filter one = filters.get(i);
            for (int j = i + 1; j < filters.size() && filters.get(j).stem.startsWith(one.stem); j++) {
                if (Subjects.overlap(one.pattern, filters.get(j).pattern)) {
                    throw new Refusal(
                            Code.CONFLICT,
                            "The stream %s cannot become a work queue, since the filters of its consumers %s and %s overlap. Remove one of them first."
                                    .formatted(stream.name(), one.consumer, filters.get(j).consumer));
                }
            }
        }
    }

    /** Throws a {@link Refusal} if the stream is a work queue that cannot have this consumer. */
    static void requireFitting(StoredStream stream, String name, String filter, ConsumerConfig config) {
        if (stream.config().keeping() != StreamConfig.Keeping.WORK_QUEUE) {
            return;
        }
        requireAcks(stream, name, config);
        for (ConsumerState other : stream.consumers.values()) {
            if (!other.name.equals(name) && Filters.overlap(filter, other.filter)) {
                throw new Refusal(
                        Code.CONFLICT,
                        filter.equals(Filters.ALL) ? Cause.QUEUE_TAKEN : Cause.QUEUE_FILTER_TAKEN,
                        "The stream " + stream.name() + " is a work queue, and its consumer " + other.name
                                + " takes some of these messages. Join that, or choose a filter that does not overlap "
                                + Text.quoted(other.filter) + ".");
            }
        }
        if (config.start().origin() != Start.Origin.START) {
            throw new Refusal(
                    Code.CONFLICT,
                    Cause.QUEUE_NEEDS_ALL,
                    "A consumer of a work queue begins with its first message. Leave out the start.");
        }
    }

    private static void requireAcks(StoredStream stream, String name, ConsumerConfig config) {
        if (config.acks() != ConsumerConfig.Acks.EACH) {
            throw new Refusal(
                    Code.CONFLICT,
                    Cause.QUEUE_NEEDS_ACKS,
                    "As a work queue, the stream " + stream.name()
                            + " needs each message acknowledged, which its consumer " + name
                            + " does not do. Use another.");
        }
    }
}
