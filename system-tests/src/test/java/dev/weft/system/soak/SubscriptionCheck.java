package dev.weft.system.soak;

import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A subscription gets each message once and in order from {@code active()} on, or is told of what it misses. */
final class SubscriptionCheck extends Check {

    private final Map<String, Subscription> open = new HashMap<>();

    /** By source, how far the foremost subscription has come. */
    private final Map<String, Integer> sent = new HashMap<>();

    private final Map<String, Integer> fed = new HashMap<>();
    private final Set<String> lostServices = new HashSet<>();

    private static final class Subscription {
        final Map<String, Track> tracks = new HashMap<>();
        long activeNs = Long.MAX_VALUE;
        boolean hasHadGap;
        long dropped;
    }

    /** What one subscription has had from one source. */
    private static final class Track {
        final BitSet got = new BitSet();
        boolean afterGap;
    }

    SubscriptionCheck(History history, Report report) {
        super(history, report);
    }

    @Override
    void onNote(Note note) {
        switch (note.what()) {
            case "active" -> subscription(note.word(1)).activeNs = note.ns();
            case "gap" -> onGap(subscription(note.word(1)));
            case "ended" -> open.remove(note.word(1));
            case "dropped" -> {
                subscription(note.word(1)).dropped += note.number(2);
                report.count("messages dropped by the policy " + Note.kindOf(note.word(1)), note.number(2));
            }
            case "got" -> onRun(note, note.word(4), (int) note.number(5), note.number(6));
            case "fed" -> fed.put(note.source(), note.serial());
            case "lost" -> lostServices.add(note.word(1));
            default -> {}
        }
    }

    @Override
    Stream<String> awaited(long sinceNs) {
        return sent.keySet().stream()
                .filter(history::isGone)
                .flatMap(source -> open.keySet().stream()
                        .filter(name -> Note.kindOf(name).equals("steady") && !history.isGone(name))
                        .filter(name -> {
                            Track track = open.get(name).tracks.get(source);
                            return track != null && !track.afterGap && track.got.length() < owedBy(source);
                        })
                        .map(name -> name + " lacks the last messages of " + source + ", and has had no gap"));
    }

    @Override
    void writeOff(long sinceNs) {
        sent.keySet().removeIf(history::isGone);
        fed.keySet().removeIf(history::isGone);
        open.keySet().removeIf(history::isGone);
    }

    /** As many as any subscription has had, or all if it has drained. */
    private int owedBy(String source) {
        return lostServices.contains(Note.serviceOf(source))
                ? sent.get(source)
                : fed.getOrDefault(source, sent.get(source));
    }

    private Subscription subscription(String name) {
        return open.computeIfAbsent(name, _ -> new Subscription());
    }

    private static void onGap(Subscription subscription) {
        subscription.hasHadGap = true;
        subscription.tracks.values().forEach(track -> track.afterGap = true);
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
            report.breach(last.ns(), what + " after #" + (due - 1));
        } else if (due == 0) {
            if (first > 0
                    && previousNs > subscription.activeNs
                    && subscription.dropped == 0
                    && !subscription.hasHadGap) {
                report.breach(last.ns(), what + " first, but was active before the one ahead of it was made");
            }
        } else if (!track.afterGap && first - due != subscription.dropped) {
            report.breach(
                    last.ns(),
                    what + " after #" + (due - 1) + ", with no gap and " + subscription.dropped + " dropped");
        }
        track.got.set(first, end);
        sent.merge(last.source(), end, Math::max);
        track.afterGap = false;
        subscription.dropped = 0;
        report.count("messages of " + Note.topicOf(name) + " to " + Note.kindOf(name) + " subscriptions", end - first);
    }
}
