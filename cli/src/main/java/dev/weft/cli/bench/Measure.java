package dev.weft.cli.bench;

import java.util.Locale;

/** A kind of measurement, in the order in which they are made. */
public enum Measure {
    IDLE,
    PING_PONG,
    /** At 10,000 requests a second. */
    PACED,
    /** At 100 requests a second, when every thread that may sleep does. */
    SPARSE,
    ONE_WAY,
    FAN_OUT,
    /** Of the {@code weft} script, so it has no {@link Load}. */
    START_UP;

    /** Whether it times round trips. */
    public boolean isTrip() {
        return this == PING_PONG || this == PACED || this == SPARSE;
    }

    /** As it is written on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
