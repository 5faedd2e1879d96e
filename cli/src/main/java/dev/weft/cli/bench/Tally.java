package dev.weft.cli.bench;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.concurrent.TimeUnit;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/**
 * What a worker counted in a run that passed its checks.
 *
 * @param total all messages or round trips, with the lead-in
 * @param timed those that came during {@code elapsedNs}
 * @param elapsedNs the length of the timed part
 * @param trips the times of the timed round trips in nanoseconds; empty for a one-way run
 */
public record Tally(long total, long timed, long elapsedNs, Histogram trips) {
    static Histogram histogram() {
        return new Histogram(TimeUnit.HOURS.toNanos(2), 3);
    }

    double perSecond() {
        return timed * 1e9 / elapsedNs;
    }

    String toLine() {
        var packed = ByteBuffer.allocate(trips.getNeededByteBufferCapacity());
        int length = trips.encodeIntoCompressedByteBuffer(packed);
        return total + " " + timed + " " + elapsedNs + " "
                + Base64.getEncoder().encodeToString(Arrays.copyOf(packed.array(), length));
    }

    static Tally parse(String line) {
        String[] words = line.split(" ", -1);
        try {
            var packed = ByteBuffer.wrap(Base64.getDecoder().decode(words[3]));
            return new Tally(
                    Long.parseLong(words[0]),
                    Long.parseLong(words[1]),
                    Long.parseLong(words[2]),
                    Histogram.decodeFromCompressedByteBuffer(packed, 0));
        } catch (DataFormatException e) {
            throw new BenchException("A worker's answer cannot be read. Keep other output off its standard output.", e);
        }
    }
}
