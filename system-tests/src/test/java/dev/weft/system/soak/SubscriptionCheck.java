package dev.weft.system.soak;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A subscription gets each message once and in order from {@code active()} on, or is told of what it misses. */
final class SubscriptionCheck extends Check {

    private final Map<String, Subscription> open = new HashMap<>();

    /** The last notes of sources that have drained. */
    private final List<Note> ends = new ArrayList<>();

    private static final class Subscription {
        final Map<String, Track> tracks = new HashMap<>();
        long activeNs = Long.MAX_VALUE;
        long gapNs = Long.MIN_VALUE;
        long dropped;
    }

    /** What one subscription has had from one source. */
    private static final class Track {
        final BitSet got = new BitSet();
        long madeNs;
        boolean afterGap;
    }

    SubscriptionCheck(History history, Report report) {
        super(history, report);
    }

    @Override
    void onNote(Note note) {
        switch (note.what()) {
            case "active" -> subscription(note.word(1)).activeNs = note.ns();
            case "gap" -> onGap(subscription(note.word(1)), note.ns());
            case "ended" -> onEnded(note);
            case "dropped" -> {
                subscription(note.word(1)).dropped += note.number(2);
                report.count("messages dropped by the policy " + kindOf(note.word(1)), note.number(2));
            }
            case "got" -> onRun(note, note.word(4), (int) note.number(5), note.number(6));
            case "fed" -> ends.add(note);
            default -> {}
        }
    }

    @Override
    Stream<String> awaited(long sinceNs) {
        return ends.stream()
                .filter(end -> !history.isBrokenSince(end.ns()))
                .flatMap(end -> open.keySet().stream()
                        .filter(name -> kindOf(name).equals("steady") && !history.isGone(name))
                        .filter(name -> {
                            Track track = open.get(name).tracks.get(end.source());
                            return track != null && track.got.length() < end.serial();
                        })
                        .map(name -> name + " lacks the last messages of " + end.source() + ", which has drained"));
    }

    @Override
    void writeOff(long sinceNs) {
        ends.removeIf(end -> end.ns() < sinceNs);
        open.keySet().removeIf(history::isGone);
    }

    static String kindOf(String subscription) {
        return subscription.substring(subscription.lastIndexOf('/') + 1);
    }

    private Subscription subscription(String name) {
        return open.computeIfAbsent(name, _ -> new Subscription());
    }

    private static void onGap(Subscription subscription, long ns) {
        subscription.gapNs = ns;
        subscription.tracks.values().forEach(track -> track.afterGap = true);
    }

    /** One that has ended can no longer be told of a gap. */
    private void onEnded(Note note) {
        onGap(subscription(note.word(1)), note.ns());
        open.remove(note.word(1));
    }

    private void onRun(Note last, String name, int first, long previousNs) {
        Subscription subscription = subscription(name);
        Track track = subscription.tracks.computeIfAbsent(last.source(), _ -> new Track());
        int due = track.got.length();
        int end = last.serial() + 1;
        String what = name + " got " + last.source() + " #" + first;
        if (!track.got.get(first, end).isEmpty()) {
            report.breach(last.ns(), what + " to #" + last.serial() + ", and has had some of them before");
        } else if (first < due) {
            doubt(last, what + " after #" + (due - 1), () -> history.reconnection(last.source(), previousNs) != null);
        } else if (due == 0) {
            if (first > 0 && previousNs > subscription.activeNs && subscription.dropped == 0) {
                doubt(
                        last,
                        what + " first, but was active before the one ahead of it was made",
                        () -> history.isBrokenSince(previousNs));
            }
        } else if (!track.afterGap && first - due != subscription.dropped) {
            long beforeNs = track.madeNs;
            doubt(
                    last,
                    what + " after #" + (due - 1) + ", with no gap and " + subscription.dropped + " dropped",
                    () -> (first > due && track.got.nextClearBit(due) >= first)
                            || mayMiss(name, subscription, last, beforeNs));
        }
        track.got.set(first, end);
        track.madeNs = Math.max(track.madeNs, last.madeNs());
        track.afterGap = false;
        subscription.dropped = 0;
        report.count("messages of " + Note.topicOf(name) + " to " + kindOf(name) + " subscriptions", end - first);
    }

    /** The exceptions that the guarantees name. */
    private boolean mayMiss(String name, Subscription subscription, Note after, long beforeNs) {
        if (kindOf(name).equals("replay")) {
            return history.hasChangedSince(beforeNs);
        }
        if (history.reconnection(after.source(), beforeNs) != null
                && (subscription.gapNs > after.ns() || history.isGone(name))) {
            report.count("allowed: gaps that came after a reconnected publisher's later messages", 1);
            return true;
        }
        return false;
    }
}
