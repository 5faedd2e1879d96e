package dev.weft.streams.cluster;

import io.aeron.cluster.RecordingLog;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a member starts a log from: a snapshot, and where each leader's term began up to there. */
record Seed(List<Term> terms, Snapshot snapshot) {
    /** One leader's part of the log. */
    record Term(long id, long base) {}

    /** That of a new cluster. No leader ever has term 0. */
    static final Seed FIRST = new Seed(List.of(new Term(0, 0)), new Snapshot(0, new byte[0]));

    static Seed of(RecordingLog log, Snapshot snapshot) {
        List<Term> terms = log.entries().stream()
                .filter(entry -> entry.isValid && entry.type == RecordingLog.ENTRY_TYPE_TERM)
                .filter(entry -> entry.termBaseLogPosition < snapshot.position() || entry.leadershipTermId == 0)
                .map(entry -> new Term(entry.leadershipTermId, entry.termBaseLogPosition))
                .toList();
        return new Seed(terms, snapshot);
    }

    static @Nullable Seed decode(byte[] encoded) {
        var bytes = ByteBuffer.wrap(encoded);
        if (!ChecksummedBytes.isIntact(bytes)) {
            return null;
        }
        List<Term> terms = new ArrayList<>();
        for (int left = bytes.getInt(); left > 0; left--) {
            terms.add(new Term(bytes.getLong(), bytes.getLong()));
        }
        return new Seed(terms, Snapshot.take(bytes));
    }

    byte[] encode() {
        var bytes = ChecksummedBytes.start(16 + 16 * terms.size() + snapshot.state().length)
                .putInt(terms.size());
        terms.forEach(term -> bytes.putLong(term.id()).putLong(term.base()));
        return ChecksummedBytes.finish(snapshot.put(bytes));
    }
}
