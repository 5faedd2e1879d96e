package dev.weft.system.soak;

import java.util.Set;
import java.util.stream.Stream;

/** A request is carried out at most once, and ends in the right replies or, in a break, in an error. */
final class RequestCheck extends Check {
    private static final Set<String> FAILURES = Set.of("DISCONNECTED", "RESPONDER_LOST", "TIMEOUT", "NO_RESPONDERS");

    private final Tally served = new Tally();
    private final Tally ended = new Tally();

    RequestCheck(History history, Report report) {
        super(history, report);
    }

    @Override
    void onNote(Note note) {
        switch (note.what()) {
            case "asked" -> ended.owe(note);
            case "served" -> {
                if (!served.add(note)) {
                    report.breach(note.ns(), "the request " + note.token() + " was carried out twice");
                }
            }
            case "answered" -> onEnd(note, note.word(4));
            default -> {}
        }
    }

    @Override
    Stream<String> awaited(long sinceNs) {
        return ended.owedBefore(sinceNs)
                .filter(request -> !history.isGone(request.source()))
                .map(request -> "the request " + request.token() + " has not ended");
    }

    @Override
    void writeOff(long sinceNs) {
        ended.writeOff(sinceNs);
    }

    private void onEnd(Note end, String outcome) {
        ended.add(end);
        report.count("requests that ended in " + outcome, 1);
        if (outcome.equals("NO_RESPONDERS")) {
            doubt(end, "a request was carried out, and " + end, () -> !served.has(end));
        }
        if (FAILURES.contains(outcome)) {
            doubt(end, "nothing broke, and a request was " + end, () -> history.isBrokenSince(end.madeNs()));
        } else if (!outcome.equals("REPLY") && !outcome.equals("UNWANTED")) {
            report.breach(end.ns(), "a request was " + end);
        }
    }
}
