package dev.weft.system.soak;

import dev.weft.system.soak.Causes.Gap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Every gap has a cause that can have touched that very subscription. A gap waits behind earlier messages, so it arose between the making of
 * the newest of those and its own arrival.
 */
final class GapCheck extends Check {
    private final Causes causes;
    private final Map<String, Long> activeNs = new HashMap<>();
    private final Map<String, Long> reachedNs = new HashMap<>();

    GapCheck(History history, Report report) {
        super(history, report);
        causes = new Causes(history);
    }

    @Override
    void onNote(Note note) {
        causes.onNote(note);
        switch (note.what()) {
            case "active", "joined" -> {
                activeNs.put(note.word(1), note.ns());
                reachedNs.put(note.word(1), note.ns());
            }
            case "got", "job" -> reachedNs.merge(note.word(4), note.madeNs(), Math::max);
            case "ended" -> activeNs.remove(note.word(1));
            case "gap" -> onGap(note, note.word(1));
            default -> {}
        }
    }

    @Override
    Stream<String> awaited(long sinceNs) {
        return Stream.empty();
    }

    @Override
    void writeOff(long sinceNs) {
        activeNs.keySet().removeIf(history::isGone);
        reachedNs.keySet().removeIf(history::isGone);
    }

    private void onGap(Note note, String name) {
        long fromNs = Math.min(note.ns(), reachedNs.getOrDefault(name, note.ns()));
        var gap = new Gap(name, activeNs.getOrDefault(name, note.ns()), fromNs, note.ns());
        String breach = "no fault explains the " + note;
        switch (Note.kindOf(name)) {
            case "replay" -> {} // It is meant to fall behind the stream's retention.
            case "member" -> {
                List<Gap> members = activeNs.keySet().stream()
                        .filter(other -> Note.topicOf(other).equals(gap.topic()))
                        .map(other -> new Gap(other, activeNs.get(other), fromNs, note.ns()))
                        .toList();
                doubt(note, breach, () -> causes.explainForGroup(gap, members));
            }
            default -> doubt(note, breach, () -> causes.explain(gap));
        }
    }
}
