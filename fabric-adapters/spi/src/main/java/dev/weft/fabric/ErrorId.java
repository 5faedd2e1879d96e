package dev.weft.fabric;

import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/** Joins what a requester is told of a failure to its entry in the responder's log. */
@Internal
public record ErrorId(String value) {
    private static final int DIGITS = 12;

    public static ErrorId next() {
        return new ErrorId(
                HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong(), DIGITS));
    }

    public String forRequester() {
        return "Its log has the cause, under the " + this + ".";
    }

    @Override
    public String toString() {
        return "error id " + value;
    }
}
