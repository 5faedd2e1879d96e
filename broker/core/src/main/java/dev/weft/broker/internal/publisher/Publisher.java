package dev.weft.broker.internal.publisher;

import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.Resume;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.agrona.collections.Long2LongHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A client that publishes, as this broker knows it through all its sessions, here or at a peer.
 *
 * <p>After a break it sends its unconfirmed messages again, under their old numbers and a new epoch. One subject's messages come in order, so
 * the highest number seen on each tells a repeat. Jobs come in any order, so each is noted by itself.
 */
public abstract class Publisher {
    private static final int MAX_RANGES = 16;

    public final long id;

    /** The peers that have been sent its messages since the last confirmation began, as their slots. */
    public final BitSet unconfirmedPeers = new BitSet(0);

    /** Likewise, ever. */
    public final BitSet fedPeers = new BitSet(0);

    private final NumberLog seen;
    private final NumberLog claims;
    private final ArrayDeque<Resume> resumes = new ArrayDeque<>(0);
    private final Set<Object> told = new HashSet<>(0);
    private @Nullable Long2LongHashMap highestBySubject;
    private int epoch = -1;
    private long floor;
    private long ceiling;

    // The epoch before which it has had sessions that this broker knows nothing of, and the numbers that those may have
    // sent again.
    private int knownFromEpoch;
    private long unknownFloor;
    private long unknownCeiling;

    private long resentSinceNs;

    public enum Verdict {
        NEW,

        /** It was sent before, and has not come here. */
        RESENT,

        /** This broker has had it. */
        REPEAT,

        /** It is of an earlier session, and has been sent again since. */
        SUPERSEDED,

        /** It may be missing, but to deliver it could repeat it or break the order. */
        LOST
    }

    protected Publisher(long id, MemoryPool pool) {
        this.id = id;
        seen = new NumberLog(pool);
        claims = new NumberLog(pool);
    }

    public int epoch() {
        return epoch;
    }

    public abstract boolean hasGone();

    /** Whether it may be lost with a broker that has fallen silent or gone. */
    public abstract boolean isInDoubt();

    /** For a job that it sends again through this broker: a repeat if it has reached any broker before, and lost if that cannot be told. */
    public abstract Verdict admitResentJob(long groupId, long number);

    public void onSentTo(int slot) {
        if (!unconfirmedPeers.get(slot)) {
            unconfirmedPeers.set(slot);
            fedPeers.set(slot);
        }
    }

    /** When it first sent the oldest of the messages that it sends again. */
    public long resentSinceNs() {
        return resentSinceNs;
    }

    /** Its latest, for a peer that joins. */
    @Nullable
    public Resume resume() {
        return resumes.peekLast();
    }

    public void onResume(Resume resume, long sinceNs) {
        if (resume.epoch() > Math.max(epoch, 0) + 1) {
            unknownFloor = knownFromEpoch == 0 ? floor : unknownFloor;
            unknownCeiling = resume.floor();
            knownFromEpoch = resume.epoch() - 1;
        }
        epoch = resume.epoch();
        ceiling = resume.ceiling();
        resentSinceNs = sinceNs;

        told.clear();
        if (resumes.size() == MAX_RANGES) {
            resumes.remove();
        }
        resumes.add(resume);
        onFloor(resume.floor());
        Long2LongHashMap earlier = highestBySubject;
        highestBySubject = null;
        if (earlier != null) {
            earlier.forEachLong(this::raise);
        }
        seen.forEach(this::raise);
    }

    public void onFloor(long lowest) {
        floor = lowest;
        seen.forgetBelow(floor);
        claims.forgetBelow(floor);
    }

    /** It has gone, and may not be back. */
    public void shrink() {
        seen.shrink();
        claims.shrink();
    }

    public void forget() {
        seen.clear();
        claims.clear();
        highestBySubject = null;
    }

    /** For a run that comes by its subject. */
    public Verdict admit(long callId, int count, long subjectKey) {
        long number = MessageNumber.number(callId);
        if (number == 0) {
            return Verdict.NEW;
        }
        if (isOfEarlierSession(callId)) {
            return wasResent(callId) ? Verdict.SUPERSEDED : Verdict.LOST;
        }
        if (number < ceiling) {
            if (count > 1) {
                return Verdict.LOST; // against the rules, which no peer is to blame for
            }
            if (highestBySubject != null && number <= highestBySubject.get(subjectKey)) {
                return Verdict.REPEAT;
            }
            if (number <= seen.forgottenUpTo()) {
                return Verdict.LOST;
            }
        }
        seen.raise(subjectKey, number + count - 1);
        return number < ceiling ? Verdict.RESENT : Verdict.NEW;
    }

    /** Whether a job has been sent again, and no broker has reported this copy. */
    public boolean isSuperseded(long callId) {
        return (callId & MessageNumber.CLAIMED) == 0 && isOfEarlierSession(callId) && wasResent(callId);
    }

    /** Whether a job may have been sent again in a session that this broker has missed. */
    public boolean isUncertain(long callId) {
        long number = MessageNumber.number(callId);
        return (callId & MessageNumber.CLAIMED) == 0
                && number != 0
                && number >= unknownFloor
                && number < unknownCeiling
                && MessageNumber.epochsBefore(callId, knownFromEpoch) > 0;
    }

    /** Returns a job's call id, marked if it is known that the job will never be sent again. That spares the brokers on its way the question. */
    public long settle(long callId) {
        long number = MessageNumber.number(callId);
        return number != 0 && number < floor ? callId | MessageNumber.CLAIMED : callId;
    }

    /** Whether it could yet send this job again, to a broker that would not know of this copy. */
    public boolean maySendAgain(long callId) {
        long number = MessageNumber.number(callId);
        return (callId & MessageNumber.CLAIMED) == 0 && number != 0 && number >= floor && !hasGone();
    }

    /** Notes a job that has come from a peer or goes to a member, unless another broker has done so. Returns its call id, marked. */
    public long claim(long groupId, long callId) {
        long number = MessageNumber.number(callId);
        if ((callId & MessageNumber.CLAIMED) == 0 && number != 0 && number >= floor) {
            claims.add(groupId, number);
        }
        return number == 0 ? callId : callId | MessageNumber.CLAIMED;
    }

    /** By group; or null if it no longer knows all that may be sent again. */
    @Nullable
    public Map<Long, List<Long>> claims() {
        var byGroup = new LinkedHashMap<Long, List<Long>>();
        claims.forEach((groupId, number) ->
                byGroup.computeIfAbsent(groupId, key -> new ArrayList<>()).add(number));
        return claims.forgottenUpTo() < floor ? byGroup : null;
    }

    /** Whether this is the first gap there since it resumed. One does for all that it sends again. */
    public boolean isFirstGapFor(Object sink) {
        return told.add(sink);
    }

    private boolean isOfEarlierSession(long callId) {
        return epoch >= 0 && MessageNumber.epochsBefore(callId, epoch) != 0;
    }

    private boolean wasResent(long callId) {
        long number = MessageNumber.number(callId);
        return resumes.stream()
                .anyMatch(resume -> MessageNumber.epochsBefore(callId, resume.epoch()) > 0
                        && number >= resume.floor()
                        && number < resume.ceiling());
    }

    private void raise(long subjectKey, long number) {
        if (number < floor) {
            return;
        }
        if (highestBySubject == null) {
            highestBySubject = new Long2LongHashMap(0);
        }
        highestBySubject.put(subjectKey, Math.max(number, highestBySubject.get(subjectKey)));
    }
}
