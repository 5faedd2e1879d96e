package dev.weft.system.soak;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A job goes to one member, and is lost only in a break. A key stays with one member, in order, while the group stays the same. */
final class GroupCheck extends Check {
    private final Tally done = new Tally();
    private final Map<String, Note> latestByKey = new HashMap<>();
    private final Map<String, Note> latestBySourceAndKey = new HashMap<>();

    GroupCheck(History history, Report report) {
        super(history, report);
    }

    @Override
    void onNote(Note note) {
        switch (note.what()) {
            case "offered" -> done.owe(note);
            case "job" -> onJob(note, note.word(4), note.word(5));
            default -> {}
        }
    }

    @Override
    Stream<String> awaited(long sinceNs) {
        return done.owedBefore(sinceNs)
                .filter(job -> !history.isBrokenSince(job.madeNs()))
                .map(job -> "no member has had " + job.token() + ", and nothing broke");
    }

    @Override
    void writeOff(long sinceNs) {
        report.count("allowed: jobs lost in breaks", done.writeOff(sinceNs));
    }

    private void onJob(Note job, String member, String key) {
        if (!done.add(job)) {
            report.breach(job.ns(), member + " got the job " + job.token() + ", which a member has had before");
        }
        report.count(key.equals("-") ? "jobs" : "keyed jobs", 1);
        if (key.equals("-")) {
            return;
        }
        Note ofKey = latestByKey.put(key, job);
        if (ofKey != null && !ofKey.word(4).equals(member)) {
            doubtUnlessChanged(job, ofKey, "the key " + key + " went from " + ofKey.word(4) + " to " + member);
        }
        Note ofSource = latestBySourceAndKey.put(job.source() + key, job);
        if (ofSource != null && ofSource.serial() > job.serial()) {
            doubtUnlessChanged(job, ofSource, member + " got " + job.token() + " after #" + ofSource.serial());
        }
    }

    private void doubtUnlessChanged(Note job, Note other, String breach) {
        doubt(job, breach, () -> history.hasChangedSince(Math.min(job.madeNs(), other.madeNs())));
    }
}
