package dev.weft.client.internal;

import java.time.Duration;

/** The range of every timeout that users set. */
public final class Timeouts {
    public static final Duration LONGEST = Duration.ofDays(365);

    private Timeouts() {}

    public static Duration require(Duration timeout) {
        if (timeout.toSeconds() > LONGEST.toSeconds() || timeout.isNegative() || timeout.isZero()) {
            throw new IllegalArgumentException(
                    "The timeout is " + timeout + ". Make it positive, and 365 days at most.");
        }
        return timeout;
    }
}
