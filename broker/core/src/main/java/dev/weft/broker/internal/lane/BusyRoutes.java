package dev.weft.broker.internal.lane;

import dev.weft.protocol.MessageView;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.sbe.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the subjects that one client keeps sending to. It counts for the first few that it meets in a tick, and keeps
 * those that were busy, so a client with a million subjects costs no more than one with ten.
 */
public final class BusyRoutes {
    /** What a route must carry in a tick to be busy: so many messages, or as many times {@link #BYTES_PER_POINT}. */
    static final int BUSY = 100;

    private static final int BYTES_PER_POINT = 16 * 1024;
    private static final int TICKS_BEFORE_PROMOTION = 2;
    private static final int MAX_SUBJECTS = 8;

    /** A lane for a smaller share of what the client sends would cost its other messages more than it gains. */
    private static final int LEAST_SHARE = 32;

    private final List<Tally> tallies = new ArrayList<>();
    private int used;
    private long allPoints;

    /** The traffic to one subject in this tick. */
    public static final class Tally {
        Kind kind = Kind.PUBLISH;
        int longest;

        private final byte[] subject = new byte[Subjects.MAX_LENGTH];
        private long subjectHash;
        private int subjectLength;
        private long messages;
        private long bytes;
        private boolean mixed;
        private int busyTicks;

        public byte[] subject() {
            return Arrays.copyOf(subject, subjectLength);
        }
    }

    static long points(long messages, long bytes) {
        return messages + bytes / BYTES_PER_POINT;
    }

    public void count(MessageView message, long subjectHash) {
        int payloadBytes = message.totalBytes();
        allPoints += points(message.count(), payloadBytes);
        Tally tally = find(message, subjectHash);
        if (tally != null) {
            tally.messages += message.count();
            tally.bytes += payloadBytes;
            tally.longest = Math.max(tally.longest, payloadBytes / message.count());
            tally.mixed |= tally.kind != message.kind();
        }
    }

    /** Tells of each subject that has been busy for long enough, with messages of one kind. */
    public void tick(Consumer<Tally> onBusy) {
        int kept = 0;
        for (int i = 0; i < used; i++) {
            Tally tally = tallies.get(i);
            if (points(tally.messages, tally.bytes) >= Math.max(BUSY, allPoints / LEAST_SHARE) && !tally.mixed) {
                if (++tally.busyTicks >= TICKS_BEFORE_PROMOTION) {
                    onBusy.accept(tally);
                }
                tally.messages = 0;
                tally.bytes = 0;
                tally.longest -= tally.longest / 16;
                Collections.swap(tallies, kept++, i);
            }
        }
        used = kept;
        allPoints = 0;
    }

    private @Nullable Tally find(MessageView message, long subjectHash) {
        for (int i = 0; i < used; i++) {
            if (tallies.get(i).subjectHash == subjectHash) {
                return tallies.get(i);
            }
        }
        return used < MAX_SUBJECTS ? start(message, subjectHash) : null;
    }

    private Tally start(MessageView message, long subjectHash) {
        if (used == tallies.size()) {
            tallies.add(new Tally());
        }
        Tally tally = tallies.get(used++);
        tally.subjectHash = subjectHash;
        tally.subjectLength = message.subjectLength();
        message.copySubject(tally.subject);
        tally.kind = message.kind();
        tally.messages = 0;
        tally.bytes = 0;
        tally.longest = 0;
        tally.mixed = false;
        tally.busyTicks = 0;
        return tally;
    }
}
