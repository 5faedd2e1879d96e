package dev.weft.streams.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class MemberLivenessTest {
    private static final long FIRST = 71;
    private static final long SECOND = 72;

    private final MemberLiveness liveness = new MemberLiveness(at(0));

    @Test
    void whatTheMeshKeptThroughAnOutageDoesNotCount() {
        assertThat(liveness.onMessage(FIRST, 1, at(0), at(100))).isTrue();
        assertThat(liveness.answers(at(2_000))).isTrue();

        assertThat(liveness.onMessage(FIRST, 2, at(200), at(20_000))).isFalse();
        assertThat(liveness.answers(at(20_000))).isFalse();

        assertThat(liveness.stamp()).as("the echo that lets the two meet again").isEqualTo(2);
        assertThat(liveness.onMessage(FIRST, 3, at(20_100), at(20_200))).isTrue();
    }

    @Test
    void whatWasMeantForAnotherRunDoesNotCount() {
        assertThat(liveness.onMessage(FIRST, 1, at(5_000), at(100))).isFalse();
    }

    @Test
    void aRestartedMemberIsHeardOnceItsEarlierRunIsSilentAndIsNoTwin() {
        liveness.onMessage(FIRST, 1, at(0), at(100));

        assertThat(liveness.onMessage(SECOND, 2, at(1_000), at(1_100))).isFalse();
        assertThat(liveness.onMessage(SECOND, 3, at(2_000), at(2_100))).isTrue();
        assertThat(liveness.onMessage(SECOND, 4, at(2_200), at(2_300))).isTrue();
        assertThat(liveness.hasTwin(at(2_300))).isFalse();
    }

    @Test
    void onlyTheRunThatHasThePlaceCanGiveItUp() {
        liveness.onMessage(FIRST, 1, at(0), at(100));

        liveness.onGoodbye(SECOND, at(200));
        assertThat(liveness.onMessage(SECOND, 2, at(200), at(300))).isFalse();
        liveness.onGoodbye(FIRST, at(400));
        assertThat(liveness.onMessage(SECOND, 3, at(400), at(500))).isTrue();
    }

    private static long at(long ms) {
        return TimeUnit.MILLISECONDS.toNanos(ms);
    }
}
