package dev.weft.binder.internal;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import reactor.core.publisher.Mono;

/**
 * Lets a consumer go on from those that its group had under other settings, such as another instance-count. They stay in the
 * stream, and their positions tell what has been handled. While one still has a member, as in a rolling deploy, its messages
 * are left to it.
 */
final class Handover {
    private static final Log LOG = LogFactory.getLog(WeftBinder.class);
    private static final Duration POLL = Duration.ofMillis(100);

    /** A member that has nothing to do takes a waiting message long before this. */
    private static final Duration IDLE_LIMIT = Duration.ofSeconds(2);

    private final Streams streams;
    private final InboundTerms terms;
    private final String stream;
    private final List<Predecessor> predecessors = new ArrayList<>();

    /** Whose job a message is. */
    enum Duty {
        OURS,
        /** It is another instance's, or a predecessor has handled it. */
        NOT_OURS,
        /** The binding is stopping before that is known. */
        UNKNOWN
    }

    private static final class Predecessor {
        final Share share;
        ConsumerInfo info;
        long movedNs;
        boolean hasEnded;

        Predecessor(Share share, ConsumerInfo info, boolean hasEnded) {
            this.share = share;
            this.info = info;
            this.hasEnded = hasEnded;
        }
    }

    /** @throws WeftException if the group's destination has changed, so that a new consumer would repeat the old one's work */
    Handover(Streams streams, InboundTerms terms, StreamInfo info) {
        this.streams = streams;
        this.terms = terms;
        stream = info.spec().name();
        String name = terms.consumerIn(info.spec());
        long position = info.consumers().stream()
                .filter(consumer -> consumer.name().equals(name))
                .mapToLong(ConsumerInfo::position)
                .findFirst()
                .orElse(-1);
        for (ConsumerInfo other : info.consumers()) {
            if (other.filter().equals(terms.pattern()) && !other.name().equals(name)) {
                Share.of(other, terms.group())
                        .filter(share -> share.equals(terms.share())
                                || share.count() != terms.share().count())
                        .ifPresent(
                                share -> predecessors.add(new Predecessor(share, other, other.position() < position)));
            }
        }
        if (position < 0 && predecessors.isEmpty()) {
            info.consumers().forEach(this::requireNoFormerDestination);
        }
    }

    /** Where a new consumer begins, unless the group's start-offset decides that. */
    OptionalLong start() {
        OptionalLong allHandledBefore =
                predecessors.stream().collect(Collectors.groupingBy(each -> each.share.count())).values().stream()
                        .filter(set ->
                                set.stream().map(each -> each.share).distinct().count()
                                        == set.get(0).share.count())
                        .mapToLong(set -> leastPosition(set).orElseThrow())
                        .max();
        return allHandledBefore.isPresent() || !terms.startsAtLatest() ? allHandledBefore : leastPosition(predecessors);
    }

    /** Blocks while a predecessor that may still have a member has yet to handle the message. */
    Duty dutyFor(StoredMessage stored, BooleanSupplier isStopping) {
        if (!terms.share().has(stored)) {
            return Duty.NOT_OURS;
        }
        return predecessors.isEmpty() ? Duty.OURS : awaitPredecessors(stored, isStopping);
    }

    private synchronized Duty awaitPredecessors(StoredMessage stored, BooleanSupplier isStopping) {
        List<Predecessor> owners =
                predecessors.stream().filter(each -> each.share.has(stored)).toList();
        long startNs = System.nanoTime();
        predecessors.forEach(each -> each.movedNs = startNs);
        while (owners.stream().noneMatch(each -> each.info.position() > stored.sequence())) {
            if (owners.stream().allMatch(each -> each.hasEnded)) {
                return Duty.OURS;
            }
            if (isStopping.getAsBoolean()) {
                return Duty.UNKNOWN;
            }
            StreamInfo latest = Objects.requireNonNull(
                    Mono.delay(POLL).then(streams.info(stream)).block());
            predecessors.forEach(each -> observe(each, latest, stored.sequence()));
        }
        return Duty.NOT_OURS;
    }

    /** A member passes every message of the destination, so one that stands before a waiting message is busy or gone. */
    private void observe(Predecessor predecessor, StreamInfo latest, long waiting) {
        ConsumerInfo before = predecessor.info;
        ConsumerInfo now = latest.consumers().stream()
                .filter(consumer -> consumer.name().equals(before.name()))
                .findFirst()
                .orElse(before);
        predecessor.info = now;
        Duration limit = now.unacknowledged() == 0
                ? IDLE_LIMIT
                : terms.own().getAckWait().plus(IDLE_LIMIT);
        if (now.position() != before.position() || now.unacknowledged() != before.unacknowledged()) {
            predecessor.movedNs = System.nanoTime();
        } else if (!predecessor.hasEnded
                && now.position() <= waiting
                && System.nanoTime() - predecessor.movedNs > limit.toNanos()) {
            predecessor.hasEnded = true;
            LOG.warn(
                    "The consumer of " + terms.describe() + " goes on from " + now.name() + ", which stands at message "
                            + now.position() + ". Remove that one once all instances have passed it.");
        }
    }

    private void requireNoFormerDestination(ConsumerInfo other) {
        if (!other.filter().equals(terms.pattern())
                && !terms.destinationsOfGroup().contains(other.filter())
                && Subjects.overlap(Subjects.requirePattern(other.filter()), Subjects.requirePattern(terms.pattern()))
                && Share.of(other, terms.group()).isPresent()) {
            throw new WeftException(
                    Reason.CONFLICT,
                    "The group has consumed " + Text.quoted(other.filter()) + " as " + other.name()
                            + ", and would not go on from there. Keep that destination and list others beside it; or, to"
                            + " begin anew at the start-offset, choose another group or remove that consumer.");
        }
    }

    private static OptionalLong leastPosition(List<Predecessor> some) {
        return some.stream().mapToLong(each -> each.info.position()).min();
    }
}
