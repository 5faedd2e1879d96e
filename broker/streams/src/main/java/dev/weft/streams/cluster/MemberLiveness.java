package dev.weft.streams.cluster;

import java.util.concurrent.TimeUnit;

/**
 * What one member knows of another's presence. It does no I/O, and is safe from any thread.
 *
 * <p>The mesh keeps messages for a silent peer, and an old report would pass for news. So each message echoes the last time that
 * its sender heard from its receiver, by the receiver's clock, which bounds its age. Each run of a member sets its clock off
 * by a random amount, so that nothing that was meant for another run is fresh.
 *
 * <p>The mesh also admits two brokers of one name, and they must not both vote. So the run that is heard first keeps the
 * place until it leaves or falls silent.
 */
final class MemberLiveness {
    static final long LIFETIME_NS = TimeUnit.SECONDS.toNanos(2);

    private long run;
    private long stamp;
    private long heardNs;
    private long answeredNs;
    private long twinNs;
    private boolean hasRival;

    MemberLiveness(long nowNs) {
        heardNs = nowNs - LIFETIME_NS;
        answeredNs = heardNs;
        twinNs = heardNs;
    }

    static boolean isFresh(long sinceNs, long nowNs) {
        return nowNs - sinceNs >= 0 && nowNs - sinceNs < LIFETIME_NS;
    }

    /** Returns whether the message counts. */
    synchronized boolean onMessage(long fromRun, long stampNs, long echoNs, long nowNs) {
        if (fromRun != run && isFresh(heardNs, nowNs)) {
            hasRival = true;
            return false;
        }
        // After a restart the earlier run says no more, so only a twin gets here.
        twinNs = hasRival && fromRun == run ? nowNs : twinNs;
        hasRival = false;
        run = fromRun;
        stamp = stampNs;
        heardNs = nowNs;
        boolean counts = isFresh(echoNs, nowNs);
        answeredNs = counts ? nowNs : answeredNs;
        return counts;
    }

    synchronized void onGoodbye(long fromRun, long nowNs) {
        if (fromRun == run) {
            heardNs = nowNs - LIFETIME_NS;
            answeredNs = heardNs;
        }
    }

    /** The other's clock in its latest message. */
    synchronized long stamp() {
        return stamp;
    }

    /** Whether messages have lately passed both ways. */
    synchronized boolean answers(long nowNs) {
        return nowNs - answeredNs < LIFETIME_NS;
    }

    synchronized boolean hasTwin(long nowNs) {
        return nowNs - twinNs < LIFETIME_NS;
    }
}
