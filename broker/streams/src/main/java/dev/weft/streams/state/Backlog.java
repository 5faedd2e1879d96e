package dev.weft.streams.state;

import dev.weft.protocol.stream.ConsumerFacts;
import java.util.concurrent.TimeUnit;

/** Works out from one look at a consumer after another whether it keeps up. It is not stored, so a new leader begins anew. */
public final class Backlog {
    /** A consumer is behind if so many messages have not been given out, or if one has waited so long. */
    private static final long BEHIND_MESSAGES = 1000;

    private static final long BEHIND_MS = 10_000;

    /** The stream's last message at some time. Until the consumer has passed it, its oldest message has waited since then. */
    private long mark = -1;

    private long markedNs;
    private long waitedMs;

    /** Whether it took too long to pass the mark before this one. */
    private boolean wasLate;

    /** Returns the consumer's {@linkplain ConsumerFacts#state state}. */
    public String look(long nowNs, long last, long position, long lag, int out, boolean isPaused, int members) {
        if (lag == 0 || position > mark) {
            wasLate = lag > 0 && waitedMs >= BEHIND_MS;
            mark = last;
            markedNs = nowNs;
        }
        waitedMs = TimeUnit.NANOSECONDS.toMillis(nowNs - markedNs);
        if (isPaused) {
            return ConsumerFacts.PAUSED;
        } else if (lag > 0 && members == 0) {
            return ConsumerFacts.UNATTENDED;
        }
        return wasLate || waitedMs >= BEHIND_MS || lag - out >= BEHIND_MESSAGES
                ? ConsumerFacts.BEHIND
                : ConsumerFacts.OK;
    }

    /** How long its oldest message had waited at the last look, at least. */
    public long waitedMs() {
        return waitedMs;
    }
}
