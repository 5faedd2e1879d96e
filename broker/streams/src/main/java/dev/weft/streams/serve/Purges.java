package dev.weft.streams.serve;

import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Cause;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.StreamRules;
import dev.weft.streams.index.Search;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;

/** Deletes the messages that somebody wants gone. */
public final class Purges {
    private Purges() {}

    /** Returns how many it has deleted. It may have to {@linkplain Searches#find search}. */
    public static long run(ServedStream served, ManageRequest.Purge purge) throws IOException {
        StoredStream stream = served.stream;
        requireAllowed(stream, purge.from() > 0 && purge.until() == purge.from() + 1);
        byte[] filter = Subjects.requirePattern(purge.filter());
        long from = Math.max(0, purge.from());
        long until = Math.max(0, Math.min(stream.next(), purge.until()));
        boolean isAll = stream.isCoveredBy(filter);
        SequenceSet matching = isAll
                ? stream.holdings.live
                : served.searches.find(Search.Query.all(purge.filter()), from).common(stream.holdings.live);
        if (purge.keep() > 0) {
            until = Math.min(
                    until, matching.size() > purge.keep() ? matching.select(matching.size() - purge.keep()) : 0);
        }
        SequenceSet hidden = stream.holdings.hidden.between(from, until);
        long before = stream.holdings.live.size() + stream.holdings.hidden.size();
        if (isAll && from == 0) {
            served.dropBefore(until, hidden, true);
        } else if (isAll) {
            served.delete(stream.keptBetween(from, until), true);
        } else {
            Cursor cursor = stream.content.log.cursor();
            for (long next = hidden.first(); next != SequenceSet.NONE; next = hidden.ceiling(next + 1)) {
                if (cursor.moveTo(next) && Subjects.matches(filter, cursor.subject())) {
                    matching.add(next);
                }
            }
            served.delete(matching.between(from, until), true);
        }
        served.journal.hurry(stream);
        return before - stream.holdings.live.size() - stream.holdings.hidden.size();
    }

    private static void requireAllowed(StoredStream stream, boolean isOneMessage) {
        StreamRules rules = stream.config().rules();
        if (rules.isSealed() || (isOneMessage ? rules.deniesDelete() : rules.deniesPurge())) {
            throw new Refusal(
                    Code.CONFLICT,
                    rules.isSealed() ? Cause.SEALED : isOneMessage ? Cause.DELETE_DENIED : Cause.PURGE_DENIED,
                    "A NATS client has set "
                            + (rules.isSealed() ? "sealed" : isOneMessage ? "deny_delete" : "deny_purge")
                            + " on the stream " + stream.name()
                            + ", which cannot be taken back. To be rid of its messages, remove it.");
        }
    }
}
