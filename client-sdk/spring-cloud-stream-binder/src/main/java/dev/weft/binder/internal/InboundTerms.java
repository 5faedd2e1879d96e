package dev.weft.binder.internal;

import dev.weft.binder.internal.BindingSettings.ForConsumer;
import dev.weft.binder.internal.BindingSettings.StartOffset;
import dev.weft.client.WeftException;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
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
    private static final int MAX_WINDOW = 2048;
    private static final Duration LONGEST = Duration.ofDays(1);

    InboundTerms {
        Subjects.requirePattern(pattern);
        require(
                !common.isBatchMode(),
                "Weft has no batch-mode. Take one message at a time, or buffer a Flux with manual-ack.");
        require(!common.isMultiplex(), "Weft needs no multiplex to read several destinations. Remove that setting.");
        require(
                common.getConcurrency() <= MAX_CONCURRENCY,
                "Its concurrency is too high. Make it " + MAX_CONCURRENCY + " at most.");
        require(
                own.getAckWait().compareTo(Duration.ofSeconds(1)) >= 0
                        && own.getAckWait().compareTo(LONGEST) <= 0,
                "Its ack-wait is out of range. Set it from 1 s to a day.");
        require(
                own.getPrefetch() >= 1 && (long) own.getPrefetch() * common.getConcurrency() <= MAX_WINDOW,
                "Its prefetch is out of range. Make it 1 or more, and " + MAX_WINDOW
                        + " at most for all threads together.");
        require(
                !group.isEmpty() || !own.isManualAck(),
                "Only a group acknowledges. Give it one, or remove manual-ack.");
        require(!own.isManualAck() || !own.isEarlyAck(), "It has both manual-ack and early-ack. Remove one.");
        require(
                !common.isPartitioned() || common.getInstanceCount() <= Share.MAX_COUNT,
                "Its instance-count is too high. Make it " + Share.MAX_COUNT + " at most.");
        require(
                !common.isPartitioned()
                        || Stream.concat(Stream.of(common.getInstanceIndex()), common.getInstanceIndexList().stream())
                                .allMatch(index -> index < common.getInstanceCount()),
                "Its instance-index is too high. Keep it below instance-count.");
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

    /** The binder counts attempts itself, so that a message is given up only by a member that has seen it fail. */
    Consume consume(StreamInfo stream, OptionalLong start, Consumer<WeftException> onGap) {
        Read read = start.isPresent() || startsAtLatest()
                ? Read.fromSequence(start.orElse(stream.lastSequence() + 1))
                : Read.fromStart();
        Consume options = Consume.named(consumerIn(stream.spec()))
                .read(read.filter(pattern).onGap(onGap))
                .ackWait(own.getAckWait())
                .backoff(pause(common.getBackOffInitialInterval()), pause(common.getBackOffMaxInterval()));
        String deadLetter = deadLetter();
        return deadLetter == null ? options : options.deadLetter(deadLetter, Integer.MAX_VALUE);
    }

    Share share() {
        return common.isPartitioned() && common.getInstanceCount() > 1
                ? new Share(common.getInstanceIndex(), common.getInstanceCount())
                : Share.WHOLE;
    }

    String consumerIn(StreamSpec stream) {
        return share().consumerName(group, pattern, stream);
    }

    boolean startsAtLatest() {
        return own.getStartOffset() == StartOffset.LATEST;
    }

    /** How many messages it may have at once. With no group, the read itself fetches ahead. */
    int window() {
        return common.getConcurrency() * (group.isEmpty() ? 1 : own.getPrefetch());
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
