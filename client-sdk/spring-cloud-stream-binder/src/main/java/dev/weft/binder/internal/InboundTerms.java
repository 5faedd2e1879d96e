package dev.weft.binder.internal;

import dev.weft.binder.internal.BindingSettings.ForConsumer;
import dev.weft.binder.internal.BindingSettings.StartOffset;
import dev.weft.client.WeftException;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.stream.binder.ConsumerProperties;

/**
 * What one input takes from its destination. Settings that cannot work are refused with an {@link IllegalArgumentException}.
 *
 * @param group empty for an anonymous consumer
 * @param destinationsOfGroup all that this application consumes in that group
 */
record InboundTerms(
        String pattern, String group, Set<String> destinationsOfGroup, ConsumerProperties common, ForConsumer own) {
    private static final int MAX_CONCURRENCY = 1024;
    private static final int MAX_BATCH = 8192;
    private static final Duration LONGEST = Duration.ofDays(1);

    InboundTerms {
        Subjects.requirePattern(pattern);
        require(!common.isMultiplex(), "Weft needs no multiplex to read several destinations. Remove that setting.");
        require(
                common.getConcurrency() <= MAX_CONCURRENCY,
                "Its concurrency is too high. Make it " + MAX_CONCURRENCY + " at most.");
        require(
                own.getAckWait().compareTo(Duration.ofSeconds(1)) >= 0
                        && own.getAckWait().compareTo(LONGEST) <= 0,
                "Its ack-wait is out of range. Set it from 1 s to a day.");
        require(
                own.getBatchSize() >= 1 && own.getBatchSize() <= MAX_BATCH,
                "Its batch-size or prefetch is out of range. Make it 1 to " + MAX_BATCH + ".");
        require(
                !group.isEmpty() || !own.isManualAck(),
                "Only a group acknowledges. Give it one, or remove manual-ack.");
        require(!own.isManualAck() || !own.isEarlyAck(), "It has both manual-ack and early-ack. Remove one.");
        String deadLetter = deadLetter(pattern, group, own);
        require(
                deadLetter == null
                        || !Subjects.matches(Subjects.requirePattern(pattern), Subjects.requireSubject(deadLetter)),
                "It would get its own dead letters. Choose another dlq-name.");
    }

    @Nullable
    String deadLetter() {
        return deadLetter(pattern, group, own);
    }

    /**
     * The binder counts attempts itself, so that a message is given up only by a member that has seen it fail.
     *
     * @param whatIsNew where a new consumer begins if it is to get only new messages
     */
    Consume consume(Read whatIsNew, Handover handover, Consumer<WeftException> onGap) {
        OptionalLong start = handover.start();
        Read unlessHandedOver = startsAtLatest() ? whatIsNew : Read.fromStart();
        Read read = start.isPresent() ? Read.fromSequence(start.getAsLong()) : unlessHandedOver;
        Consume options = Consume.named(handover.consumer())
                .read(read.filter(pattern).onGap(onGap))
                .ackWait(own.getAckWait())
                .backoff(pause(common.getBackOffInitialInterval()), pause(common.getBackOffMaxInterval()));
        options = isByKey() ? options.byKey() : options;
        String deadLetter = deadLetter();
        return deadLetter == null ? options : options.deadLetter(deadLetter, Integer.MAX_VALUE);
    }

    boolean isByKey() {
        return common.isPartitioned();
    }

    /** A consumer has one filter. */
    String newConsumerIn(StreamSpec stream) {
        return Names.of(stream.subjects().equals(List.of(pattern)) ? group : group + " " + pattern);
    }

    boolean startsAtLatest() {
        return own.getStartOffset() == StartOffset.LATEST;
    }

    /** The most messages in one call. */
    int batchSize() {
        return common.isBatchMode() ? own.getBatchSize() : 1;
    }

    String describe() {
        return Text.quoted(pattern) + (group.isEmpty() ? "" : " for the group " + Text.quoted(group));
    }

    private static @Nullable String deadLetter(String pattern, String group, ForConsumer own) {
        if (group.isEmpty() || !own.isEnableDlq()) {
            return null;
        }
        return own.getDlqName().isEmpty()
                ? ("error." + pattern + "." + group).replaceAll("[*>\\s]", "_")
                : own.getDlqName();
    }

    private static Duration pause(int timeMs) {
        return Duration.ofMillis(Math.max(1, Math.min(timeMs, LONGEST.toMillis())));
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
