package dev.weft.broker.internal.recovery;

import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.session.SessionEndpoint;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.Resume;
import org.jspecify.annotations.Nullable;

/** A publisher, with where it is now, and what its loss would mean. */
final class TrackedPublisher extends Publisher {
    /** The client's session or its broker, or null once it has gone. */
    @Nullable
    SessionEndpoint source;

    /** The source that it has lost, while it is given time to resume. */
    @Nullable
    SessionEndpoint formerSource;

    long formerHeardNs;

    /** When an orphan is taken for dead, and when one that has gone is forgotten. */
    long deadlineNs;

    /** Whether it may have messages on their way, and copies for streams, while it is given time to resume. */
    boolean isLossy;

    boolean hasUnstored;

    /** Whether it has left this broker in good order, for another that has yet to tell of it. */
    boolean isMoving;

    /** What its broker has found out before it lets it send jobs again. */
    @Nullable
    Takeover takeover;

    TrackedPublisher(long id, MemoryPool pool) {
        super(id, pool);
    }

    /** If not, what that peer says of it is about an earlier session. */
    boolean wasLastAt(SessionEndpoint peer) {
        SessionEndpoint last = source == null ? formerSource : source;
        return last != null && last.isPeer() && last.remote.incarnation() == peer.remote.incarnation();
    }

    @Override
    public boolean hasGone() {
        return source == null && formerSource == null;
    }

    @Override
    public boolean isInDoubt() {
        return (formerSource != null && !isMoving) || (source != null && source.isSilent());
    }

    @Override
    public Verdict admitResentJob(long groupId, long number) {
        if (takeover != null && takeover.isClaimed(groupId, number)) {
            return Verdict.REPEAT;
        }
        return takeover != null && takeover.isCertain(groupId) ? Verdict.RESENT : Verdict.LOST;
    }

    @Override
    public void onResume(Resume resume, long sinceNs) {
        takeover = null;
        super.onResume(resume, sinceNs);
    }
}
