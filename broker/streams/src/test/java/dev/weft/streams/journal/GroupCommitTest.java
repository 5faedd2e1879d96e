package dev.weft.streams.journal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GroupCommitTest {
    private final GroupCommit group = new GroupCommit();

    @Test
    void aLonePublisherNeverWaits() {
        group.onSynced(1, 0, 300, 7);

        assertThat(group.lingerNs(1, 350, 12)).isZero();
    }

    @Test
    void thoseWhoCameDuringASyncWaitForThoseThatItAnsweredAndNoLongerThanItTook() {
        group.onSynced(40, 0, 300, 7);

        assertThat(group.lingerNs(24, 310, 8)).isEqualTo(290);
        assertThat(group.lingerNs(50, 400, 20)).isEqualTo(200);
        assertThat(group.lingerNs(64, 450, 30)).isZero();
        assertThat(group.lingerNs(50, 600, 40)).isZero();
    }
}
