package dev.weft.fabric.openmx.internal.engine;

/**
 * How many frames the path is trusted with. It doubles each round trip until the first loss, and then grows by two frames
 * a round trip. A round trip with losses takes a quarter off. Time is counted in departures.
 */
final class CongestionWindow {
    static final int MIN_FRAMES = 4;

    private static final int GROWTH_PER_ROUND_TRIP = 2;

    private int frames;
    private int credit;
    private long lastDepartureOfTheCut;
    private long lastDepartureThatUsedIt;

    CongestionWindow(int frames) {
        this.frames = frames;
    }

    int frames() {
        return frames;
    }

    void onDeparture(long departure, int framesInFlight) {
        if (2 * framesInFlight >= frames) {
            lastDepartureThatUsedIt = departure;
        }
    }

    /** A window that is not being used proves nothing, and stays as it is. */
    void onArrival(long departure, int arrivedFrames) {
        if (departure > lastDepartureThatUsedIt || departure <= lastDepartureOfTheCut) {
            return;
        }
        if (lastDepartureOfTheCut == 0) {
            frames += arrivedFrames;
        } else {
            credit += GROWTH_PER_ROUND_TRIP * arrivedFrames;
            if (credit >= frames) {
                credit -= frames;
                frames++;
            }
        }
    }

    void onLoss(long departure, long lastDeparture, int limit) {
        if (departure > lastDepartureOfTheCut) {
            lastDepartureOfTheCut = lastDeparture;
            frames = Math.max(MIN_FRAMES, Math.min(frames, limit) * 3 / 4);
            credit = 0;
        }
    }
}
