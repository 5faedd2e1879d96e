package dev.weft.broker.internal;

import dev.weft.protocol.MessageView;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.sbe.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the subjects that one client keeps sending to. It counts for the first few that it meets in a tick, and keeps
 * those that were busy, so a client with a million subjects costs no more than one with ten.
 */
final class BusyRoutes {
    /** What a route must carry in a tick to be busy: so many messages, or as many times {@link #BYTES_PER_POINT}. */
    static final int BUSY = 100;

    private static final int BYTES_PER_POINT = 16 * 1024;
    private static final int TICKS_BEFORE_PROMOTION = 2;
    private static final int MAX_SUBJECTS = 8;

    private final List<Tally> tallies = new ArrayList<>();
    private int used;
    private int latest;

    /** The traffic to one subject in this tick. */
    static final class Tally {
        Kind kind = Kind.PUBLISH;
        int longest;

        private final UnsafeBuffer subject = new UnsafeBuffer(new byte[Subjects.MAX_LENGTH]);
        private int subjectLength;
        private long messages;
        private long bytes;
        private boolean mixed;
        private int busyTicks;

        byte[] subject() {
            return Arrays.copyOf(subject.byteArray(), subjectLength);
        }
    }

    static long points(long messages, long bytes) {
        return messages + bytes / BYTES_PER_POINT;
    }

    void count(MessageView message) {
        int payloadBytes = message.totalBytes();
        Tally tally = find(message);
        if (tally != null) {
            tally.messages += message.count();
            tally.bytes += payloadBytes;
            tally.longest = Math.max(tally.longest, payloadBytes / message.count());
            tally.mixed |= tally.kind != message.kind();
        }
    }

    /** Tells of each subject that has been busy for long enough, with messages of one kind. */
    void tick(Client writer) {
        int kept = 0;
        for (int i = 0; i < used; i++) {
            Tally tally = tallies.get(i);
            if (points(tally.messages, tally.bytes) >= BUSY && !tally.mixed) {
                if (++tally.busyTicks >= TICKS_BEFORE_PROMOTION) {
                    writer.hub.lanes.onBusy(writer, tally);
                }
                tally.messages = 0;
                tally.bytes = 0;
                tally.longest -= tally.longest / 16;
                Collections.swap(tallies, kept++, i);
            }
        }
        used = kept;
    }

    private @Nullable Tally find(MessageView message) {
        for (int tried = 0; tried < used; tried++, latest++) {
            latest = latest < used ? latest : 0;
            Tally tally = tallies.get(latest);
            if (message.hasSubject(tally.subject, tally.subjectLength)) {
                return tally;
            }
        }
        return used < MAX_SUBJECTS ? start(message) : null;
    }

    private Tally start(MessageView message) {
        if (used == tallies.size()) {
            tallies.add(new Tally());
        }
        latest = used++;
        Tally tally = tallies.get(latest);
        tally.subjectLength = message.subjectLength();
        message.copySubject(tally.subject.byteArray());
        tally.kind = message.kind();
        tally.messages = 0;
        tally.bytes = 0;
        tally.longest = 0;
        tally.mixed = false;
        tally.busyTicks = 0;
        return tally;
    }
}
