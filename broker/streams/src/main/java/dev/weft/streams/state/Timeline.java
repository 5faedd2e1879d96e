package dev.weft.streams.state;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Keeps the times of a stream's messages in order, although the wall clock has gone back. Blocks keep the time that they were given. Those from
 * before a step back count as no later than the time after it, unless that step turns out to have been the mistake.
 */
public record Timeline(List<Step> steps) {
    public static final Timeline STRAIGHT = new Timeline(List.of());

    /** No right clock shows an earlier time: the start of 2026. */
    private static final long EARLIEST_MS = 1_767_225_600_000L;

    /** Through a smaller step back, messages get the time of the one before. */
    private static final long SLACK_MS = 5000;

    /** Nobody waits for a clock that is further behind to catch up. */
    private static final long FAR_MS = TimeUnit.DAYS.toMillis(30);

    private static final int MAX_STEPS = 256;

    /**
     * The clock went back before a message.
     *
     * @param undoneBefore zero, or the message before which it leapt forward again, to {@code undoneMs}
     */
    public record Step(long sequence, long fromMs, long toMs, long undoneBefore, long undoneMs) {}

    /** The time that counts for a message. */
    public long timeOf(long sequence, long storedMs) {
        long timeMs = storedMs;
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            if (step.undoneBefore == 0 && sequence < step.sequence) {
                timeMs = Math.min(timeMs, step.toMs);
            } else if (sequence >= step.sequence && sequence < step.undoneBefore) {
                timeMs = step.undoneMs;
            }
        }
        return timeMs;
    }

    /**
     * What it becomes when the clock shows this time. That is itself unless the clock has gone back, or has come forward again.
     *
     * @param lastTimeMs that of the newest message
     */
    public Timeline observing(long nowMs, boolean hasLeapt, long next, long lastTimeMs) {
        Step last = steps.isEmpty() ? null : steps.get(steps.size() - 1);
        boolean isBehind = last != null && last.undoneBefore == 0 && lastTimeMs < last.fromMs;
        long expectedMs = last == null ? Math.max(EARLIEST_MS, lastTimeMs) : lastTimeMs;
        if (last != null && isBehind && nowMs >= last.fromMs && (hasLeapt || last.fromMs - last.toMs > FAR_MS)) {
            return with(steps.size() - 1, new Step(last.sequence, last.fromMs, last.toMs, next, nowMs));
        }
        return nowMs < expectedMs - SLACK_MS
                ? with(steps.size(), new Step(next, Math.max(EARLIEST_MS, expectedMs), nowMs, 0, 0))
                : this;
    }

    private Timeline with(int place, Step step) {
        return new Timeline(Stream.concat(
                        steps.subList(Math.max(0, place + 1 - MAX_STEPS), place).stream(), Stream.of(step))
                .toList());
    }
}
