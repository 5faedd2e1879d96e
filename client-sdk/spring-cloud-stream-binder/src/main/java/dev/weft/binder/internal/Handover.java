package dev.weft.binder.internal;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamInfo;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Finds a group's consumer in a stream. The stream may also have one for each {@link Share} of the group, whose positions tell what
 * has been handled.
 */
final class Handover {
    private static final Log LOG = LogFactory.getLog(WeftBinder.class);

    private final InboundTerms terms;
    private final String consumer;
    private final List<Predecessor> predecessors = new ArrayList<>();

    private record Predecessor(Share share, ConsumerInfo info) {}

    /** @throws WeftException if the group's destination has changed, so that a new consumer would repeat the old one's work */
    Handover(InboundTerms terms, StreamInfo info) {
        this.terms = terms;
        for (ConsumerInfo other : info.consumers()) {
            if (other.filter().equals(terms.pattern())) {
                Share.of(other, terms.group()).ifPresent(share -> predecessors.add(new Predecessor(share, other)));
            }
        }
        if (predecessors.isEmpty()) {
            info.consumers().forEach(this::requireNoFormerDestination);
        }
        // Its name depends on the subjects that the stream had when it was made.
        Optional<ConsumerInfo> own = predecessors.stream()
                .filter(each -> each.share.equals(Share.WHOLE))
                .map(Predecessor::info)
                .max(Comparator.comparingLong(ConsumerInfo::position));
        consumer = own.map(ConsumerInfo::name).orElseGet(() -> terms.newConsumerIn(info.spec()));
        own.ifPresent(found -> predecessors.removeIf(each -> each.info.position() <= found.position()));
        for (Predecessor each : predecessors) {
            LOG.warn("The consumer of " + terms.describe() + " goes on from " + each.info.name()
                    + ", which stands at message " + each.info.position() + ". Remove that one once " + consumer
                    + " has passed it.");
        }
    }

    String consumer() {
        return consumer;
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

    boolean wasHandled(StoredMessage stored) {
        for (Predecessor each : predecessors) {
            if (each.info.position() > stored.sequence() && each.share.has(stored)) {
                return true;
            }
        }
        return false;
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
