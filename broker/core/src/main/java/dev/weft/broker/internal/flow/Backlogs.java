package dev.weft.broker.internal.flow;

/**
 * The memory that the backlogs of all subscriptions and groups share. Each may grow only as large as what is still free, so ten thousand
 * congested flows keep no more than a hundred do.
 *
 * <p>A hold takes a round trip, in which a publisher could spend its whole allowance on one flow after another. So once half is used,
 * publishers are asked to start each subject slowly.
 */
final class Backlogs {
    final long highMark;

    private final long limit;
    private long used;
    private boolean isShort;

    Backlogs(MemoryBudget budget) {
        highMark = budget.highMark();
        limit = budget.backlogBytes();
    }

    boolean isShort() {
        return isShort;
    }

    long free() {
        return limit - used;
    }

    /** The change may be negative. */
    void add(long bytes) {
        used += bytes;
        assert used >= 0 : "more has left the backlogs than had come";
        isShort = used > (isShort ? limit / 4 : limit / 2);
    }
}
