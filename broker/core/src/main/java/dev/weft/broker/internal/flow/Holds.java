package dev.weft.broker.internal.flow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.report.HoldReport;
import dev.weft.protocol.HoldTable;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Wire;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The credit of publishers. It has no limit until a queue holds a pattern, and is then what the hold permits.
 *
 * <p>A sender is told when it connects or next sends, so idle clients are not woken by a busy subscription's holds. Of very many,
 * it hears only of those that it runs into. What it can send before it hears is bounded by its allowance, since the next grant travels behind the hold. A client that
 * sends far more than that ignores the hold, and is cut off.
 */
public final class Holds {
    /** A publisher that outruns its subscriber is held and released all the time, so both kinds of object are used again. */
    private static final int MAX_SPARES = 1024;

    /** A sender that has not used its last permit gets a new one only this seldom, in case it has spent that on a message that it took back. */
    private static final int PERMITS_BETWEEN_REPEATS = 10;

    // How many holds a client is told of before it has sent anything, and all clients together before they have run
    // into them.
    private static final int MOST_TOLD_AT_CONNECT = 64;
    private static final int MOST_TOLD_AHEAD = 100_000;

    private static final int MAX_HELD_REPORTED = 16;

    final Backlogs backlogs;

    private final HoldTable<Hold> table = new HoldTable<>();
    private final ArrayDeque<Hold> spareHolds = new ArrayDeque<>();
    private final ArrayDeque<Told> spareTolds = new ArrayDeque<>();
    private @Nullable Hold newest;
    private int size;
    private int toldClients;
    private int peersShortOfMemory;
    private long lastId;
    private long ticks;

    /** Who a hold is for, in the words of a {@link HoldReport}. */
    public record Holder(String cause, String name) {}

    /** One pattern, held for one reason. */
    public static final class Hold {
        private final List<Told> told = new ArrayList<>();
        private List<Hold> samePattern = List.of();
        private @Nullable Hold older;
        private @Nullable Hold newer;
        private int place;
        private long id;
        private byte[] pattern = {};
        private boolean forPeersToo;
        private Holder holder = new Holder("", "");
        private long placedTick;
        private int permits;

        public byte[] pattern() {
            return pattern;
        }

        /** Lets each sender send this much more, and one message at least. */
        public void permit(int bytes) {
            boolean forAll = ++permits % PERMITS_BETWEEN_REPEATS == 0;
            for (int i = 0; i < told.size(); i++) {
                Told each = told.get(i);
                if (forAll || !each.hasUnusedPermit) {
                    each.hasUnusedPermit = !each.sender.isPeer;
                    each.slack = Math.min(each.sender.firstSlack + bytes, each.slack + bytes + Wire.MAX_COST);
                    each.permit = bytes;
                    each.sender.hold(id, bytes, pattern);
                }
            }
        }
    }

    /** A hold that a sender has been told of, and what that may still send against it. */
    static final class Told {
        private Hold hold;
        private PublisherCredit sender;
        private long slack;
        private long permit;
        private boolean hasSentToIt;
        private boolean hasUnusedPermit;

        private Told(Hold hold, PublisherCredit sender) {
            this.hold = hold;
            this.sender = sender;
        }
    }

    public Holds(MemoryBudget budget) {
        backlogs = new Backlogs(budget);
    }

    /** Peers are told only of this broker's own subscriptions, since nothing else here gets their messages. */
    public Hold place(byte[] pattern, boolean forPeersToo, Holder holder) {
        Hold hold = spareHolds.isEmpty() ? new Hold() : spareHolds.removeLast();
        hold.id = ++lastId;
        hold.pattern = pattern;
        hold.forPeersToo = forPeersToo;
        hold.holder = holder;
        hold.placedTick = ticks;
        hold.samePattern = table.add(pattern, hold).holds;
        hold.place = hold.samePattern.size() - 1;
        hold.older = newest;
        if (newest != null) {
            newest.newer = hold;
        }
        newest = hold;
        size++;
        return hold;
    }

    /** The caller forgets the hold, which may become another. */
    public void release(Hold hold) {
        unlink(hold);
        for (int i = 0; i < hold.told.size(); i++) {
            Told each = hold.told.get(i);
            each.sender.told.remove(hold.id);
            toldClients -= each.sender.isPeer ? 0 : 1;
            each.sender.release(hold.id);
            if (spareTolds.size() < MAX_SPARES) {
                spareTolds.add(each);
            }
        }
        hold.told.clear();
        if (spareHolds.size() < MAX_SPARES) {
            spareHolds.add(hold);
        }
    }

    /** One more peer, or one fewer, has asked for a slow start. */
    public void onPeerShortOfMemory(boolean isShort) {
        peersShortOfMemory += isShort ? 1 : -1;
    }

    /** Tells a sender what is new to it. */
    public void tell(PublisherCredit sender) {
        boolean isShort = backlogs.isShort() || (peersShortOfMemory > 0 && !sender.isPeer);
        if (isShort != sender.startsSlowly) {
            sender.startsSlowly = isShort;
            sender.slowStart(isShort);
        }
        if (sender.lastHoldId != lastId) {
            tellNewHolds(sender);
        }
    }

    /** Charges a client's message to the holds that it has been told of, and tells it of the others that match. */
    public void charge(PublisherCredit sender, byte[] subject, HoldTable.Matches<Hold> known, MessageView message) {
        sender.hasSent = true;
        if (sender.isPeer || size == 0) {
            return;
        }
        List<HoldTable.Entry<Hold>> patterns = table.match(subject, message.subjectLength(), known);
        for (int i = 0; i < patterns.size(); i++) {
            List<Hold> holds = patterns.get(i).holds;
            for (int j = 0; j < holds.size(); j++) {
                Told told = sender.told.get(holds.get(j).id);
                if (told == null) {
                    tell(sender, holds.get(j)).hasSentToIt = true;
                } else {
                    charge(told, message.large() == null ? message.cost() : PublisherCredit.LARGE_COST);
                }
            }
        }
    }

    /** For a sender that asks before each message, and keeps no count of its own. It is told when a hold that stops it permits more. */
    public boolean permits(PublisherCredit sender, byte[] subject, int length, HoldTable.Matches<Hold> known) {
        boolean permits = true;
        List<HoldTable.Entry<Hold>> patterns = size == 0 ? List.of() : table.match(subject, length, known);
        for (int i = 0; i < patterns.size(); i++) {
            for (Hold hold : patterns.get(i).holds) {
                Told told = sender.told.get(hold.id);
                told = told == null ? tell(sender, hold) : told;
                told.hasSentToIt = true;
                permits &= told.permit > 0;
            }
        }
        return permits;
    }

    public void forget(PublisherCredit sender) {
        sender.told.values().forEach(told -> told.hold.told.remove(told));
        toldClients -= sender.isPeer ? 0 : sender.told.size();
        spareTolds.removeIf(told -> told.sender.equals(sender));
    }

    public void tick() {
        ticks++;
        table.sweep();
    }

    /** The oldest first. */
    public Stream<HoldReport> report() {
        var all = new ArrayDeque<Hold>();
        for (Hold hold = newest; hold != null; hold = hold.older) {
            all.addFirst(hold);
        }
        return all.stream()
                .map(hold -> new HoldReport(
                        new String(hold.pattern, UTF_8),
                        hold.holder.cause(),
                        hold.holder.name(),
                        TimeUnit.NANOSECONDS.toMillis((ticks - hold.placedTick) * Wire.TICK_NS),
                        hold.told.stream()
                                .filter(told -> told.hasSentToIt || told.sender.lastSentTo(hold.pattern))
                                .map(told -> told.sender.name)
                                .distinct()
                                .limit(MAX_HELD_REPORTED)
                                .toList()));
    }

    public int size() {
        return size;
    }

    long ticks() {
        return ticks;
    }

    private void tellNewHolds(PublisherCredit sender) {
        for (Hold hold = newest;
                hold != null && hold.id > sender.lastHoldId && mayTellAhead(sender);
                hold = hold.older) {
            if ((hold.forPeersToo || !sender.isPeer) && !sender.told.containsKey(hold.id)) {
                tell(sender, hold).hasSentToIt = sender.lastSentTo(hold.pattern);
            }
        }
        sender.lastHoldId = lastId;
    }

    private boolean mayTellAhead(PublisherCredit sender) {
        return sender.isPeer
                || (toldClients < MOST_TOLD_AHEAD && (sender.hasSent || sender.told.size() < MOST_TOLD_AT_CONNECT));
    }

    private Told tell(PublisherCredit sender, Hold hold) {
        Told told = spareTolds.isEmpty() ? new Told(hold, sender) : spareTolds.removeLast();
        told.hold = hold;
        told.sender = sender;
        told.slack = sender.firstSlack;
        told.permit = 0;
        told.hasUnusedPermit = false;
        hold.told.add(told);
        sender.told.put(hold.id, told);
        toldClients += sender.isPeer ? 0 : 1;
        sender.hold(hold.id, 0, hold.pattern);
        return told;
    }

    private static void charge(Told told, int cost) {
        told.hasSentToIt = true;
        told.hasUnusedPermit = false;
        told.slack -= cost;
        told.permit -= cost;
        if (told.slack < 0) {
            throw new ProtocolException("over " + told.sender.firstSlack + " bytes were sent against a hold");
        }
    }

    private void unlink(Hold hold) {
        assert hold.equals(hold.samePattern.get(hold.place)) : "a hold is released twice";
        Hold last = hold.samePattern.remove(hold.samePattern.size() - 1);
        if (!last.equals(hold)) {
            last.place = hold.place;
            hold.samePattern.set(last.place, last);
        }
        if (hold.older != null) {
            hold.older.newer = hold.newer;
        }
        if (hold.newer != null) {
            hold.newer.older = hold.older;
        } else {
            newest = hold.older;
        }
        hold.older = null;
        hold.newer = null;
        size--;
    }
}
