package dev.weft.system.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A durable message that was acknowledged to its publisher, or shown to a subscriber, comes again until a member has dealt
 * with it or it is a dead letter, whatever breaks. It is buried once at most, and stays away once it is acknowledged.
 */
final class ConsumerCheck extends Check {
    private final Tally settled = new Tally();
    private final Tally buried = new Tally();
    private final Tally longAcknowledged = new Tally();
    private final List<Note> acknowledged = new ArrayList<>();

    ConsumerCheck(History history, Report report) {
        super(history, report);
    }

    @Override
    void onNote(Note note) {
        switch (note.what()) {
            case "assigned" -> settled.owe(note);
            case "tackled" -> settled.add(note);
            case "acknowledged" -> acknowledged.add(note);
            case "given" -> {
                report.count("deliveries to members that may die or fail", 1);
                if (longAcknowledged.has(note)) {
                    report.breach(note.ns(), note.token() + " was delivered long after its acknowledgement");
                }
            }
            case "buried" -> {
                settled.add(note);
                report.count("dead letters", 1);
                if (!buried.add(note)) {
                    report.breach(note.ns(), note.token() + " was buried twice");
                }
            }
            default -> {}
        }
    }

    @Override
    Stream<String> awaited(long sinceNs) {
        return settled.owedBefore(sinceNs).map(note -> "the consumer has not finished " + note.token());
    }

    /** A delivery that was on its way at the acknowledgement has arrived a whole calm later. */
    @Override
    void writeOff(long sinceNs) {
        settled.writeOff(sinceNs);
        Predicate<Note> isOld = note -> history.hasBeenCalmBetween(note.ns(), sinceNs);
        acknowledged.stream().filter(isOld).forEach(longAcknowledged::add);
        acknowledged.removeIf(isOld);
    }
}
