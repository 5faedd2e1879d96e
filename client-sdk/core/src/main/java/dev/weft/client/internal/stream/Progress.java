package dev.weft.client.internal.stream;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.StringTokenizer;

/**
 * How far a consumer has got, as a backup keeps it.
 *
 * @param next the first message that has never been delivered
 * @param unacknowledged those before it that are not done with, in order
 */
public record Progress(long next, List<Long> unacknowledged) {
    /** Each number is written as its distance from the one before, so that all fit one field. */
    public static Fields write(Fields out, Progress progress) {
        var steps = new StringJoiner(" ");
        long before = 0;
        for (long sequence : progress.unacknowledged) {
            steps.add(Long.toString(sequence - before));
            before = sequence;
        }
        return out.put("next", progress.next).put("unacknowledged", steps);
    }

    public static Progress read(Fields in) {
        var unacknowledged = new ArrayList<Long>();
        long sequence = 0;
        for (var steps = new StringTokenizer(in.text("unacknowledged")); steps.hasMoreTokens(); ) {
            sequence += Long.parseLong(steps.nextToken());
            unacknowledged.add(sequence);
        }
        return new Progress(in.number("next"), unacknowledged);
    }

    /** Leaves out what it has done from this message on. */
    Progress before(long end) {
        return new Progress(
                Math.min(next, end),
                unacknowledged.stream().filter(sequence -> sequence < end).toList());
    }
}
