package dev.weft.fabric.openmx.internal.engine;

/**
 * How many frames the path is trusted with. It doubles each round trip until the first loss, and then grows by two frames a round trip. A round
 * trip with losses takes a quarter off. Time is counted in departures.
 *
 * <p>That suits random loss. But many senders can keep a switch's queue full with a few frames each, and then those who have a place in it keep
 * that, while the others starve. So with much loss behind a standing queue the window grows slowly and is halved, to less than one frame if need be. A small
 * one is rounded up, and pauses make up for that, so that no sender fills the place that its own frame has just left.
 */
final class CongestionWindow {
    private static final double GROWTH = 2;
    private static final double CUT = 0.75;
    private static final double LEAST_FRAMES = 4;

    private static final double QUEUED_GROWTH = 0.15;
    private static final double QUEUED_CUT = 0.5;
    private static final double QUEUED_LEAST_FRAMES = 0.25;

    private double frames;
    private long lastDepartureOfTheCut;
    private long lastDepartureThatUsedIt;

    CongestionWindow(int frames) {
        this.frames = frames;
    }

    int frames() {
        return (int) (frames < LEAST_FRAMES ? Math.ceil(frames) : frames);
    }

    /** For how many round trips nothing may leave after an arrival. */
    double pause() {
        return frames < LEAST_FRAMES ? 1 / frames - 1 / Math.ceil(frames) : 0;
    }

    void onDeparture(long departure, int framesInFlight) {
        if (2 * framesInFlight >= frames) {
            lastDepartureThatUsedIt = departure;
        }
    }

    /** A window that is not being used proves nothing, and stays as it is. */
    void onArrival(long departure, int arrivedFrames, boolean isQueued) {
        if (departure > lastDepartureThatUsedIt || departure <= lastDepartureOfTheCut) {
            return;
        }
        double perRoundTrip = isQueued ? QUEUED_GROWTH : GROWTH;
        frames += lastDepartureOfTheCut == 0 ? arrivedFrames : perRoundTrip * arrivedFrames / Math.max(1, frames);
    }

    void onLoss(long departure, long lastDeparture, int limit, boolean isQueued) {
        if (departure > lastDepartureOfTheCut) {
            lastDepartureOfTheCut = lastDeparture;
            double used = Math.min(frames, limit);
            frames = isQueued
                    ? Math.max(QUEUED_LEAST_FRAMES, used * QUEUED_CUT)
                    : Math.max(Math.min(frames, LEAST_FRAMES), used * CUT);
        }
    }
}
