package dev.weft.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReadyListTest {
    /** Deadlines wrap round from here. */
    private static final long START_NS = Long.MAX_VALUE - 15;

    private final Poller poller = new Poller();
    private final ReadyList<Counted> list = new ReadyList<>(poller);

    private final class Counted implements ReadyList.Task {
        final ReadyList<Counted>.Entry entry = list.add(this);
        Runnable action = () -> {};
        Long dueNs;
        int polls;

        @Override
        public int poll(long nowNs) {
            polls++;
            action.run();
            if (dueNs != null && nowNs - dueNs >= 0) {
                dueNs = null;
            }
            return 1;
        }

        @Override
        public long idleLimitNs(long nowNs) {
            return dueNs == null ? Long.MAX_VALUE : dueNs - nowNs;
        }
    }

    @AfterEach
    void closeThePoller() {
        poller.close();
    }

    @Test
    void onlyMarkedTasksArePolledAndEachOnce() {
        List<Counted> tasks = Stream.generate(Counted::new).limit(10_000).toList();
        assertThat(list.poll(START_NS)).isEqualTo(10_000);

        tasks.get(7).entry.mark();
        tasks.get(7).entry.mark();
        tasks.get(9).entry.markAndWake();

        assertThat(list.idleLimitNs(START_NS)).isZero();
        assertThat(list.poll(START_NS)).isEqualTo(2);
        assertThat(list.idleLimitNs(START_NS)).isEqualTo(Long.MAX_VALUE);
        assertThat(list.poll(START_NS)).isZero();
    }

    @Test
    void timersFireInOrderAndNotBefore() {
        List<Counted> tasks = Stream.generate(Counted::new).limit(3).toList();
        tasks.get(0).dueNs = START_NS + 20;
        tasks.get(1).dueNs = START_NS + 10;
        tasks.get(2).dueNs = START_NS + 20;
        list.poll(START_NS);

        assertThat(list.idleLimitNs(START_NS)).isEqualTo(10);
        assertThat(list.poll(START_NS + 9)).isZero();
        assertThat(list.poll(START_NS + 10)).isOne();
        assertThat(tasks.get(1).polls).isEqualTo(2);
        assertThat(list.poll(START_NS + 20)).isEqualTo(2);
        assertThat(list.idleLimitNs(START_NS + 20)).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void taskThatMarksItselfWaitsForTheNextPollAndLetsTheOwnerSleep() {
        var task = new Counted();
        task.action = task.entry::mark;

        assertThat(list.poll(START_NS)).isOne();
        assertThat(list.idleLimitNs(START_NS)).isEqualTo(Long.MAX_VALUE);
        assertThat(list.poll(START_NS)).isOne();
    }

    @Test
    void removedTaskLosesItsMarkAndItsTimer() {
        var task = new Counted();
        task.dueNs = START_NS + 10;
        list.poll(START_NS);
        task.entry.mark();

        task.entry.remove();

        assertThat(list.poll(START_NS + 10)).isZero();
        assertThat(list.idleLimitNs(START_NS)).isEqualTo(Long.MAX_VALUE);
        assertThat(list.tasks()).isEmpty();
    }
}
