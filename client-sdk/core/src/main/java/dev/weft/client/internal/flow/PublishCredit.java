package dev.weft.client.internal.flow;

import dev.weft.protocol.HoldTable;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * How much one broker lets this client send to each subject. There is no limit but for two cases. A hold limits a pattern to what it permits. And
 * while the broker is short of memory, a subject may send in one round trip only a quarter of what it has lately sent, and a little more. So a
 * subject that turns out to be congested has sent little by the time that its hold comes.
 */
public final class PublishCredit {
    private static final int FIRST_ROUND_BYTES = 2048;
    private static final int TICKS_PER_SECOND = 10;

    private final HoldTable<Hold> table = new HoldTable<>();
    private final Long2ObjectHashMap<Hold> byId = new Long2ObjectHashMap<>();
    private final List<Runnable> awaitingRound = new ArrayList<>();
    private boolean startsSlowly;
    private long round;
    private long ticks;

    static final class Hold {
        final List<Runnable> waiting = new ArrayList<>(1);
        List<Hold> samePattern = List.of();
        long permit;
    }

    public void onHold(long id, int permit, byte[] pattern) {
        Hold hold = byId.get(id);
        if (hold == null) {
            hold = new Hold();
            hold.samePattern = table.add(pattern, hold).holds;
            byId.put(id, hold);
        }
        hold.permit = permit;
        runAll(hold.waiting);
    }

    public void onRelease(long id) {
        Hold hold = byId.remove(id);
        if (hold != null) {
            hold.samePattern.remove(hold);
            runAll(hold.waiting);
        }
    }

    public void onSlowStart(boolean on) {
        startsSlowly = on;
        nextRound();
    }

    /** The brokers have answered what was sent, or a tick has passed, so that one slow link does not set every subject's pace. */
    public void nextRound() {
        round++;
        runAll(awaitingRound);
    }

    public void tick() {
        ticks++;
        table.sweep();
        nextRound();
    }

    public boolean startsSlowly() {
        return startsSlowly;
    }

    public boolean awaitsRound() {
        return !awaitingRound.isEmpty();
    }

    public boolean isHeld(Flow flow) {
        return !byId.isEmpty() && holdWithUpTo(Long.MAX_VALUE, flow) != null;
    }

    /** Whether a message may go, in which case it is charged. */
    public boolean tryPass(Flow flow, int cost) {
        if ((!byId.isEmpty() && holdWithUpTo(0, flow) != null) || (startsSlowly && hasSpentRound(flow))) {
            return false;
        }
        flow.inRound += startsSlowly ? cost : 0;
        if (!byId.isEmpty()) {
            List<HoldTable.Entry<Hold>> patterns = patternsOf(flow);
            for (int i = 0; i < patterns.size(); i++) {
                List<Hold> holds = patterns.get(i).holds;
                for (int j = 0; j < holds.size(); j++) {
                    holds.get(j).permit -= cost;
                }
            }
        }
        return true;
    }

    /** If the subject has no credit, returns true, and runs the action when it may have some. */
    public boolean await(Flow flow, Runnable action) {
        Hold hold = holdWithUpTo(0, flow);
        List<Runnable> waiting =
                hold != null ? hold.waiting : startsSlowly && hasSpentRound(flow) ? awaitingRound : null;
        return waiting != null && waiting.add(action);
    }

    private List<HoldTable.Entry<Hold>> patternsOf(Flow flow) {
        return table.match(flow.subject, flow.subject.length, flow.holds);
    }

    private @Nullable Hold holdWithUpTo(long permit, Flow flow) {
        List<HoldTable.Entry<Hold>> patterns = patternsOf(flow);
        for (int i = 0; i < patterns.size(); i++) {
            List<Hold> holds = patterns.get(i).holds;
            for (int j = 0; j < holds.size(); j++) {
                if (holds.get(j).permit <= permit) {
                    return holds.get(j);
                }
            }
        }
        return null;
    }

    private boolean hasSpentRound(Flow flow) {
        if (flow.round != round) {
            long second = ticks / TICKS_PER_SECOND;
            flow.inSecond += flow.inRound;
            if (flow.second != second) {
                flow.inLastSecond = flow.second + 1 == second ? flow.inSecond : 0;
                flow.inSecond = 0;
                flow.second = second;
            }
            flow.inRound = 0;
            flow.round = round;
        }
        return flow.inRound >= FIRST_ROUND_BYTES + (flow.inSecond + flow.inLastSecond) / 4;
    }

    private static void runAll(List<Runnable> actions) {
        actions.forEach(Runnable::run);
        actions.clear();
    }
}
