package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.report.HoldReport;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Wire;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The patterns that publishers must hold back on, and who has been told.
 *
 * <p>A sender is told when it connects or next sends, so idle clients are not woken by a busy subscription's holds. What
 * it can send before it hears is bounded by its allowance, since the next grant travels behind the hold. A client that
 * sends far more than that ignores the hold, and is cut off.
 */
final class Holds {
    /** What a large message counts for at least, so that ignoring a hold with those is found out too. */
    private static final int LARGE_COST = Wire.MAX_COST;

    /** A publisher that outruns its subscriber is held and released all the time, so both kinds of object are used again. */
    private static final int MAX_SPARES = 1024;

    private static final int MAX_HELD_REPORTED = 16;

    private final List<Hold> active = new ArrayList<>();
    private final ArrayDeque<Hold> spareHolds = new ArrayDeque<>();
    private final ArrayDeque<Told> spareTolds = new ArrayDeque<>();
    private long lastId;
    private long ticks;

    /** Who a hold is for, in the words of a {@link HoldReport}. */
    record Holder(String cause, String name) {}

    /** One pattern, held for one reason. */
    static final class Hold {
        private final List<Told> told = new ArrayList<>();
        private long id;
        private byte[] pattern = {};
        private boolean forPeersToo;
        private Holder holder = new Holder("", "");
        private long placedTick;

        byte[] pattern() {
            return pattern;
        }

        /** Lets each sender send this much more, and one message at least. */
        void permit(int bytes) {
            for (int i = 0; i < told.size(); i++) {
                Told each = told.get(i);
                each.slack = Math.min(firstSlack(each.party) + bytes, each.slack + bytes + Wire.MAX_COST);
                each.party.control().hold(id, bytes, pattern);
            }
        }
    }

    /** A hold that a sender has been told of, and what that may still send against it. */
    static final class Told {
        private Hold hold;
        private Party party;
        private long slack;
        private boolean hasSentToIt;

        private Told(Hold hold, Party party) {
            this.hold = hold;
            this.party = party;
        }
    }

    /** Peers are told only of this broker's own subscriptions, since nothing else here gets their messages. */
    Hold place(byte[] pattern, boolean forPeersToo, Holder holder) {
        Hold hold = spareHolds.isEmpty() ? new Hold() : spareHolds.removeLast();
        hold.id = ++lastId;
        hold.pattern = pattern;
        hold.forPeersToo = forPeersToo;
        hold.holder = holder;
        hold.placedTick = ticks;
        active.add(hold);
        return hold;
    }

    /** The caller forgets the hold, which may become another. */
    void release(Hold hold) {
        active.remove(hold);
        for (int i = 0; i < hold.told.size(); i++) {
            Told each = hold.told.get(i);
            each.party.toldHolds.remove(each);
            each.party.control().release(hold.id);
            if (spareTolds.size() < MAX_SPARES) {
                spareTolds.add(each);
            }
        }
        hold.told.clear();
        if (spareHolds.size() < MAX_SPARES) {
            spareHolds.add(hold);
        }
    }

    /** Tells a sender of the holds that are new to it. */
    void tell(Party party) {
        if (party.lastHoldId == lastId) {
            return;
        }
        for (int i = active.size() - 1; i >= 0 && active.get(i).id > party.lastHoldId; i--) {
            Hold hold = active.get(i);
            if (hold.forPeersToo || !party.isPeer()) {
                Told told = spareTolds.isEmpty() ? new Told(hold, party) : spareTolds.removeLast();
                told.hold = hold;
                told.party = party;
                told.slack = firstSlack(party);
                told.hasSentToIt = party.route.matches(hold.pattern);
                hold.told.add(told);
                party.toldHolds.add(told);
                party.control().hold(hold.id, 0, hold.pattern);
            }
        }
        party.lastHoldId = lastId;
    }

    /** Charges a client's message to the holds that it has been told of. */
    static void charge(Client client, MessageView message, boolean isLarge) {
        for (int i = 0; i < client.toldHolds.size(); i++) {
            Told told = client.toldHolds.get(i);
            if (client.route.matches(told.hold.pattern)) {
                told.hasSentToIt = true;
                told.slack -= isLarge ? LARGE_COST : message.cost();
                if (told.slack < 0) {
                    throw new ProtocolException("over " + firstSlack(client) + " bytes were sent against a hold");
                }
            }
        }
    }

    void forget(Party party) {
        party.toldHolds.forEach(told -> told.hold.told.remove(told));
        spareTolds.removeIf(told -> told.party.equals(party));
    }

    void tick() {
        ticks++;
    }

    /** The oldest first. */
    Stream<HoldReport> report() {
        return active.stream()
                .map(hold -> new HoldReport(
                        new String(hold.pattern, UTF_8),
                        hold.holder.cause(),
                        hold.holder.name(),
                        TimeUnit.NANOSECONDS.toMillis((ticks - hold.placedTick) * Wire.TICK_NS),
                        hold.told.stream()
                                .filter(told -> told.hasSentToIt || told.party.route.matches(hold.pattern))
                                .map(told -> told.party.remote.name())
                                .distinct()
                                .limit(MAX_HELD_REPORTED)
                                .toList()));
    }

    int size() {
        return active.size();
    }

    /** An allowance, and the large messages that were offered under it or before it. */
    private static long firstSlack(Party party) {
        return 2L * party.intake.window() + 2L * Wire.MAX_TRANSFERS * LARGE_COST;
    }
}
