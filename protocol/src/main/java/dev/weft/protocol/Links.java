package dev.weft.protocol;

import dev.weft.fabric.Capabilities;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The links of one session, and the choice among them: the cheapest that answers. */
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
        if (cheapestSeen.cost() < current.link().capabilities().cost()) {
            return cheapestSeen.scheme() + " is down";
        }
        String others = all.stream()
                .filter(other -> other.isJoined() && !other.equals(current))
                .map(other -> other.link().capabilities().scheme() + (answers(other) ? " stands by" : " is down"))
                .distinct()
                .collect(Collectors.joining(", "));
        return others.isEmpty() ? "the only link" : "the best link; " + others;
    }

    private static boolean answers(Connection connection) {
        return connection.unansweredNs < PATIENCE_NS;
    }
}
