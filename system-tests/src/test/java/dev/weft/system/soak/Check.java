package dev.weft.system.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Holds the services' notes against some of the promises. Notes of one service come in order, and those of several do not. */
abstract class Check {
    final History history;
    final Report report;
    private final List<Doubt> doubts = new ArrayList<>();

    private record Doubt(long ns, String breach, BooleanSupplier excuse) {}

    Check(History history, Report report) {
        this.history = history;
        this.report = report;
    }

    /** It is given every note, and picks its own. */
    abstract void onNote(Note note);

    /** What must still happen before there is a calm for the messages of this time. */
    abstract Stream<String> awaited(long sinceNs);

    /** Stops waiting for what was owed at this time. */
    abstract void writeOff(long sinceNs);

    /** A breach, unless it has an excuse by the next calm, when the other services' notes are in. */
    final void doubt(Note note, String breach, BooleanSupplier excuse) {
        doubts.add(new Doubt(note.ns(), breach, excuse));
    }

    final void judge(long sinceNs) {
        for (Doubt doubt : doubts) {
            if (doubt.ns() <= sinceNs && !doubt.excuse().getAsBoolean()) {
                report.breach(doubt.ns(), doubt.breach());
            }
        }
        doubts.removeIf(doubt -> doubt.ns() <= sinceNs);
        writeOff(sinceNs);
    }
}
