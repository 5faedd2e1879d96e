package dev.weft.harness.bench;

import java.util.Locale;

/** A kind of measurement, in the order in which they are made. */
public enum Measure {
    EVENTS,
    JOBS,
    CALLS,
    /** Events from virtual threads. */
    EVENTS_VIRTUAL,
    /** Events with sizes, headers, subjects and threads that are drawn from a seed. */
    MIX,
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

    /** Whether it sends {@link Traffic}. The others have one subject and no headers. */
    public boolean isService() {
        return compareTo(MIX) <= 0;
    }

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
