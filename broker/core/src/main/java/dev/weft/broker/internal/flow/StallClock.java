package dev.weft.broker.internal.flow;

/** Measures how long something has been in the way of others without making progress. */
public final class StallClock {
    private long lastProgress;
    private long stalledNs;

    /** Takes, as {@code progress}, a number that changes whenever there is any. */
    public long advance(long elapsedNs, boolean inTheWay, long progress) {
        stalledNs = inTheWay && progress == lastProgress ? stalledNs + elapsedNs : 0;
        lastProgress = progress;
        return stalledNs;
    }

    public long stalledNs() {
        return stalledNs;
    }
}
