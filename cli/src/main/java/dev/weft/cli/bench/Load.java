package dev.weft.cli.bench;

import java.util.Locale;

/**
 * What the cases are given to do.
 *
 * @param measure the kind of traffic
 * @param size of each payload, and of each reply
 */
public record Load(Measure measure, int size) {
    /** The usual size, and the largest that crosses the link at an MTU of 1500. */
    public static final int SMALL = 64;

    public boolean isSmall() {
        return size <= SMALL;
    }

    public int mtu() {
        return isSmall() ? 1500 : 9000;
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
