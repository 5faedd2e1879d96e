package dev.weft.harness.bench;

import java.util.Locale;

/**
 * What the cases are given to do.
 *
 * @param measure the kind of traffic
 * @param size of each payload, and of each reply; in a mix, their mean
 * @param seed of a mix, and otherwise zero
 */
public record Load(Measure measure, int size, long seed) {
    /** The usual size. Larger ones cross the link in jumbo frames, unless they are a service's. */
    public static final int SMALL = 64;

    public Load(Measure measure, int size) {
        this(measure, size, 0);
    }

    /** For a measure that {@linkplain Measure#isService is a service's}. */
    public static Load ofService(Measure measure, long seed) {
        return new Load(measure, Traffic.of(measure, seed).meanSize(), measure == Measure.MIX ? seed : 0);
    }

    Traffic traffic() {
        return Traffic.of(measure, seed);
    }

    /** Whether the number of messages says more than their bytes. */
    public boolean countsMessages() {
        return isSmall() || measure.isService();
    }

    public boolean isSmall() {
        return size <= SMALL;
    }

    public int mtu() {
        return countsMessages() ? 1500 : 9000;
    }

    int subscribers() {
        return switch (measure) {
            case FAN_OUT -> 8;
            case IDLE -> 10;
            default -> 1;
        };
    }

    int requestsPerSecond() {
        return measure == Measure.SPARSE ? 100 : 10_000;
    }

    public String sizeText() {
        if (size % (1 << 20) == 0) {
            return (size >> 20) + " MiB";
        }
        return size % 1024 == 0 ? (size >> 10) + " KiB" : size + " B";
    }

    public String title() {
        return switch (measure) {
            case EVENTS, EVENTS_VIRTUAL -> "Events: " + traffic();
            case JOBS -> "Jobs for three: " + traffic();
            case CALLS -> "Calls to two: " + traffic();
            case MIX -> "Mix: " + traffic();
            case PING_PONG -> "Ping-pong, " + sizeText();
            case PACED, SPARSE ->
                String.format(Locale.ROOT, "%,d requests a second, %s", requestsPerSecond(), sizeText());
            case ONE_WAY -> "One way, " + sizeText();
            case FAN_OUT -> "One way to " + subscribers() + " subscribers, " + sizeText();
            case IDLE -> "Idle, with " + subscribers() + " subscribers";
            case START_UP -> "Start-up";
        };
    }
}
