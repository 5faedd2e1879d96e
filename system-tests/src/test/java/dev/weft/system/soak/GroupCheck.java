package dev.weft.system.soak;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A job goes to one member, and is lost only with a gap, its member or its publisher. A key stays with one member, in order, while the group stays the same. */
final class GroupCheck extends Check {
    private final Tally done = new Tally();
    private final Map<String, Note> latestByKey = new HashMap<>();
    private final Map<String, Note> latestBySourceAndKey = new HashMap<>();
    private final Set<String> members = new HashSet<>();

    /** By topic or by service, when it last may have lost jobs. */
    private final Map<String, Long> lossNs = new HashMap<>();

    private long begunNs = Long.MIN_VALUE;

    GroupCheck(History history, Report report) {
        super(history, report);
    }

    @Override
    void onNote(Note note) {
        switch (note.what()) {
            case "offered" -> done.owe(note);
            case "job" -> onJob(note, note.word(4), note.word(5));
            case "begun" -> begunNs = note.ns();
            case "joined" -> members.add(note.word(1));
            case "gap" -> lossNs.merge(Note.topicOf(note.word(1)), note.ns(), Math::max);
            case "lost" -> {
                lossNs.put(note.word(1), note.ns());
                members.stream()
                        .filter(member -> Note.serviceOf(member).equals(note.word(1)))
                        .forEach(member -> lossNs.merge(Note.topicOf(member), note.ns(), Math::max));
            }
            default -> {}
        }
    }

    @Override
    Stream<String> awaited(long sinceNs) {
        return done.owedBefore(sinceNs)
                .filter(job -> !mayBeLost(job))
                .map(job -> "no member has had " + job.token() + ", and none has had a gap");
    }

    @Override
    void writeOff(long sinceNs) {
        report.count("allowed: jobs lost with a gap, a member or a publisher", done.writeOff(sinceNs));
    }

    /** At the beginning, a publisher may be ahead of the first member. */
    private boolean mayBeLost(Note job) {
        long calmNs = history.calmBefore(job.madeNs());
        return begunNs > calmNs
                || Stream.of(Note.topicOf(job.source()), Note.serviceOf(job.source()))
                        .anyMatch(key -> lossNs.getOrDefault(key, Long.MIN_VALUE) > calmNs);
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
