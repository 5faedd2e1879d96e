package dev.weft.protocol;

import dev.weft.fabric.Capabilities;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The links of one session, and the choice among them: the cheapest that answers, or under load the one that carries most. */
final class Links {
    /** A link that has not answered for this long gives way to one that has. */
    private static final long PATIENCE_NS = TimeUnit.MILLISECONDS.toNanos(550);

    /** Among equals, the choice is the same each time, so that a session goes back to a link that has healed. */
    private static final Comparator<Connection> BEST_FIRST = Comparator.comparing((Connection each) -> !answers(each))
            .thenComparingInt(each -> each.link().capabilities().cost())
            .thenComparing(each -> each.link().remote());

    final List<Connection> all = new ArrayList<>();

    /** The one that frames are sent on. */
    @Nullable
    Connection current;

    private @Nullable Capabilities cheapestSeen;
    private @Nullable LinkRace race;
    private long failovers;

    /** Returns whether it has changed links. While none answers, the other end is paused or gone, and a change would not help. */
    boolean choose(boolean countsFailover) {
        Connection best = null;
        for (int i = 0; i < all.size(); i++) {
            Connection each = all.get(i);
            if (each.isJoined() && (best == null || BEST_FIRST.compare(each, best) < 0)) {
                best = each;
            }
        }
        Connection favourite = race == null ? null : race.favourite();
        best = favourite != null && answers(favourite) && all.contains(favourite) ? favourite : best;
        if (best == null || best.equals(current) || (current != null && !answers(best))) {
            return false;
        }
        if (cheapestSeen != null && countsFailover && (current == null || !answers(current))) {
            failovers++;
        }
        current = best;
        if (cheapestSeen == null || best.link().capabilities().cost() < cheapestSeen.cost()) {
            cheapestSeen = best.link().capabilities();
        }
        return true;
    }

    /** Is for each tick while there are several, with all the bytes that the other end has acknowledged so far. */
    void measure(long nowNs, long bytes, boolean isBacklogged) {
        if (current != null) {
            race = race == null ? new LinkRace() : race;
            race.tick(nowNs, bytes, isBacklogged, current, this::others);
        }
    }

    boolean allAnswer() {
        return all.stream().allMatch(each -> each.isJoined() && answers(each));
    }

    long failovers() {
        return failovers;
    }

    List<LinkState> states() {
        return all.stream()
                .filter(Connection::isJoined)
                .map(each -> new LinkState(each.link(), each.equals(current), answers(each), each.roundTripNs))
                .toList();
    }

    String whyThisOne() {
        if (current == null || cheapestSeen == null) {
            return "no link";
        }
        if (race != null && race.isOnTrial()) {
            return "on trial, to see whether it carries more";
        }
        if (cheapestSeen.cost() < current.link().capabilities().cost()) {
            Capabilities cheapest = cheapestSeen;
            return others().stream()
                            .anyMatch(other -> other.link().capabilities().equals(cheapest))
                    ? "carries more than " + cheapest.scheme() + " under this load"
                    : cheapest.scheme() + " is down";
        }
        String others = all.stream()
                .filter(other -> other.isJoined() && !other.equals(current))
                .map(other -> other.link().capabilities().scheme() + (answers(other) ? " stands by" : " is down"))
                .distinct()
                .collect(Collectors.joining(", "));
        return others.isEmpty() ? "the only link" : "the best link; " + others;
    }

    /** Those that answer, but for the current one. */
    private List<Connection> others() {
        return all.stream()
                .filter(each -> each.isJoined() && answers(each) && !each.equals(current))
                .toList();
    }

    private static boolean answers(Connection connection) {
        return connection.unansweredNs < PATIENCE_NS;
    }
}
