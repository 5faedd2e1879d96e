package dev.weft.system.soak;

import dev.weft.system.soak.Whereabouts.Stay;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The faults for which docs/concepts/guarantees.md allows a gap, and whom each can touch. A fault counts until the next calm. */
final class Causes {
    /** Two threads or processes may note a cause and its effect in either order. */
    private static final long SKEW_NS = TimeUnit.SECONDS.toNanos(2);

    // How long a publisher has to resume: if its broker lives, once that has been restarted, and at most.
    private static final long RECONNECT_NS = TimeUnit.SECONDS.toNanos(3);
    private static final long SUCCESSOR_NS = TimeUnit.SECONDS.toNanos(6);
    private static final long OUTAGE_NS = TimeUnit.SECONDS.toNanos(40);

    /** The second word of each names a broker, but for {@code lost}, where it is a service. */
    private static final Set<String> FAULTS = Set.of("killed", "stopped", "started", "apart", "overflowed", "lost");

    private final History history;
    private final Whereabouts whereabouts = new Whereabouts();
    private final List<Note> faults = new ArrayList<>();

    /** A subscription or member, and the time in which its gap arose. */
    record Gap(String name, long activeNs, long fromNs, long toNs) {
        String connection() {
            return Note.connectionOf(name);
        }

        String topic() {
            return Note.topicOf(name);
        }
    }

    Causes(History history) {
        this.history = history;
    }

    void onNote(Note note) {
        whereabouts.onNote(note);
        if (FAULTS.contains(note.what())) {
            faults.add(note);
        }
    }

    boolean explain(Gap gap) {
        return breaks(gap.connection(), gap).findAny().isPresent() || explainWithoutOwnBreak(gap);
    }

    /** The gap of one member is told to all, unless it is for its own break. */
    boolean explainForGroup(Gap gap, List<Gap> members) {
        return explain(gap)
                || members.stream()
                        .anyMatch(member -> explainWithoutOwnBreak(member)
                                || lostItsBroker(member)
                                || cannotBeAsked(member)
                                || cannotGiveBack(member));
    }

    private boolean explainWithoutOwnBreak(Gap gap) {
        return whereabouts.publishersOf(gap.topic()).anyMatch(publisher -> mayHaveLost(publisher, gap))
                || brokersOf(gap)
                        .anyMatch(broker -> wasMadeApart(gap, broker)
                                || movedInSilence(gap, broker)
                                || overflowed(gap, broker)
                                || lostWhileApart(gap, broker));
    }

    private boolean mayHaveLost(String publisher, Gap gap) {
        boolean keepsNoCopies = gap.topic().startsWith("lane");
        return diedOutOfReach(publisher, gap)
                || breaks(publisher, gap).anyMatch(broken -> keepsNoCopies || wasGivenUp(publisher, broken));
    }

    /** A broker can read all that a dead client on its own host has sent. */
    private boolean diedOutOfReach(String publisher, Gap gap) {
        Map.Entry<Long, Stay> last = whereabouts.of(publisher).lastEntry();
        return last != null
                && (!last.getValue().isLocal() || last.getValue().isBroken())
                && faults(history.calmBefore(gap.fromNs() - OUTAGE_NS - SKEW_NS), gap.toNs(), "lost")
                        .anyMatch(loss -> loss.word(1).equals(Note.serviceOf(publisher)));
    }

    private boolean wasGivenUp(String publisher, Map.Entry<Long, Stay> broken) {
        Long backNs = whereabouts.of(publisher).higherKey(broken.getKey());
        if (backNs == null) {
            return false;
        }
        String broker = broken.getValue().broker();
        long sinceNs = history.calmBefore(broken.getKey());
        if (faults(sinceNs, backNs, "killed", "stopped")
                .noneMatch(end -> end.word(1).equals(broker))) {
            return backNs - broken.getKey() > RECONNECT_NS;
        }
        return backNs - broken.getKey() > OUTAGE_NS - SKEW_NS
                || faults(sinceNs, backNs - SUCCESSOR_NS, "started")
                        .anyMatch(start -> start.word(1).equals(broker));
    }

    private boolean wasMadeApart(Gap gap, String broker) {
        return gap.activeNs() > history.calmBefore(gap.fromNs()) && wasOutOfTouch(broker, gap.activeNs());
    }

    private boolean movedInSilence(Gap gap, String broker) {
        return changes(gap.connection(), gap).anyMatch(change -> wasOutOfTouch(broker, change.getKey()));
    }

    private boolean overflowed(Gap gap, String broker) {
        return faults(gap, "overflowed").anyMatch(overflow -> overflow.words().contains(broker));
    }

    /** Another broker went on without this one, and then ended or was left by a publisher. */
    private boolean lostWhileApart(Gap gap, String broker) {
        return faults(gap, "killed", "stopped").anyMatch(end -> wentOnWithout(end.word(1), broker, end.ns()))
                || whereabouts
                        .publishers()
                        .flatMap(publisher -> breaks(publisher, gap))
                        .anyMatch(left -> wentOnWithout(left.getValue().broker(), broker, left.getKey()));
    }

    private boolean lostItsBroker(Gap member) {
        return faults(member, "killed").anyMatch(end -> brokersOf(member).anyMatch(end.word(1)::equals));
    }

    /** Jobs are sent again only if the broker of every member says which it has had. */
    private boolean cannotBeAsked(Gap member) {
        return whereabouts
                .publishersOf(member.topic())
                .flatMap(publisher -> breaks(publisher, member))
                .anyMatch(broken -> brokersOf(member)
                        .anyMatch(broker -> faults(member, "apart")
                                .filter(apart -> faults(member, "killed", "stopped")
                                        .noneMatch(end -> end.word(1)
                                                        .equals(broken.getValue()
                                                                .broker())
                                                && apart.words().contains(end.word(1))))
                                .anyMatch(apart -> apart.words().contains(broker))));
    }

    /** A keyed member that ends cannot give back what came from its last broker. */
    private boolean cannotGiveBack(Gap member) {
        return member.topic().equals("keyed")
                && history.isGone(member.name())
                && changes(member.connection(), member).findAny().isPresent();
    }

    private boolean wasOutOfTouch(String broker, long ns) {
        return faults(history.calmBefore(ns), ns + SKEW_NS, "apart")
                .anyMatch(apart -> apart.words().contains(broker));
    }

    private boolean wentOnWithout(String one, String other, long ns) {
        return faults(history.calmBefore(ns), ns, "apart")
                .anyMatch(apart -> apart.word(1).equals(one) && apart.word(2).equals(other));
    }

    private Stream<String> brokersOf(Gap gap) {
        return whereabouts.brokersOf(gap.connection(), history.calmBefore(gap.fromNs()), gap.toNs());
    }

    private Stream<Map.Entry<Long, Stay>> breaks(String connection, Gap gap) {
        return changes(connection, gap).filter(change -> change.getValue().isBroken());
    }

    private Stream<Map.Entry<Long, Stay>> changes(String connection, Gap gap) {
        return whereabouts
                .of(connection)
                .subMap(history.calmBefore(gap.fromNs()), gap.toNs() + SKEW_NS)
                .entrySet()
                .stream();
    }

    private Stream<Note> faults(Gap gap, String... kinds) {
        return faults(history.calmBefore(gap.fromNs()), gap.toNs() + SKEW_NS, kinds);
    }

    private Stream<Note> faults(long fromNs, long toNs, String... kinds) {
        return faults.stream()
                .filter(fault -> fault.ns() > fromNs && fault.ns() <= toNs)
                .filter(fault -> Arrays.asList(kinds).contains(fault.what()));
    }
}
