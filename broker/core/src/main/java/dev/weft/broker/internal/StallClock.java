package dev.weft.broker.internal;

/** Measures how long something has been in the way of others without making progress. */
final class StallClock {
    private long lastProgress;
    private long stalledNs;

    /** Takes, as {@code progress}, a number that changes whenever there is any. */
    long advance(long elapsedNs, boolean inTheWay, long progress) {
        stalledNs = inTheWay && progress == lastProgress ? stalledNs + elapsedNs : 0;
        lastProgress = progress;
        return stalledNs;
    }

    long stalledNs() {
        return stalledNs;
    }
}
