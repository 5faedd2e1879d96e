package dev.weft.system.soak;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gives each note to all the checks, and finds the calms. For one thread. */
final class Checker {
    /** Their gaps come long after the break. */
    private static final Set<String> LATE = Set.of("slow", "stuck", "replay", "fail");

    private static final Set<String> EXPECTED_FAILURES =
            Set.of("brief GAP", "stuck STALLED", "fail OVERFLOW", "survey DISCONNECTED", "survey TIMEOUT");

    final History history = new History();
    private final Report report;
    private final List<Check> checks;

    Checker(Report report, Map<String, String> bestFabrics) {
        this.report = report;
        checks = List.of(
                new SubscriptionCheck(history, report),
                new GapCheck(history, report),
                new GroupCheck(history, report),
                new RequestCheck(history, report),
                new ConsumerCheck(history, report),
                new FlowCheck(history, report, bestFabrics));
    }

    void onNote(Note note) {
        switch (note.what()) {
            case "connection" -> onConnection(note);
            case "gap" -> {
                report.count("gaps told to " + Note.kindOf(note.word(1)) + " subscriptions", 1);
                if (!LATE.contains(Note.kindOf(note.word(1)))) {
                    history.onBreak(note.ns());
                }
            }
            case "begun", "killed", "lost" -> history.onBreak(note.ns());
            case "joined", "stopped", "apart" -> history.onChange(note.ns());
            case "gone" -> {
                history.onGone(note.word(1));
                history.onChange(note.ns());
            }
            case "failed" -> onFailure(note, note.word(1), note.word(2));
            case "wrong" -> report.breach(note.ns(), note.toString());
            default -> {}
        }
        checks.forEach(check -> check.onNote(note));
    }

    /** What keeps it from being calm, if the faults ended at this time. */
    List<String> awaited(long mendedNs) {
        long sinceNs = history.quietSince(mendedNs);
        return checks.stream().flatMap(check -> check.awaited(sinceNs)).toList();
    }

    /** Judges all that happened up to the end of the faults, and waits no longer for any of it. */
    void onCalm(long mendedNs, long nowNs) {
        long sinceNs = history.quietSince(mendedNs);
        checks.forEach(check -> check.judge(sinceNs));
        history.onCalm(sinceNs, nowNs);
    }

    private void onConnection(Note note) {
        report.count("clients " + note.word(2), 1);
        switch (note.word(2)) {
            case "CONNECTED" -> history.onConnected(note.word(1), note.ns());
            case "MOVED" -> history.onChange(note.ns());
            default -> {
                if (history.hasConnected(note.word(1))) {
                    history.onBreak(note.ns());
                }
            }
        }
    }

    private void onFailure(Note note, String role, String reason) {
        report.count("ends of the role " + role + " with " + reason, 1);
        if (!EXPECTED_FAILURES.contains(role + " " + reason)) {
            report.breach(note.ns(), note.toString());
        }
    }
}
