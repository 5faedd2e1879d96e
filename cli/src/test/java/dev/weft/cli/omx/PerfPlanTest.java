package dev.weft.cli.omx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PerfPlanTest {
    private static final PerfPlan PLAN = new PerfPlan(1000, 10, 8, 4194305, 3, 5, false, true, false);

    @Test
    void travelsWithTheLowWordOfEachLengthFirst() {
        byte[] message = CaptureFiles.hex(
                "000003e8 0000000a 00000008 00000000 00400001 00000000 00000003 00000000 00000005 00000000 00010000");

        assertThat(PLAN.encode()).isEqualTo(ByteBuffer.wrap(message));
        message[43] = 0x5a;
        assertThat(PerfPlan.decode(ByteBuffer.wrap(message))).isEqualTo(PLAN);
    }

    @Test
    void lengthsGrowFromZeroByTheIncrementOrByOneAndStayBelowTheEnd() {
        assertThat(new PerfPlan(1, 0, 0, 16, 2, 0, false, false, false).lengths())
                .containsExactly(0L, 1L, 2L, 4L, 8L);
        assertThat(new PerfPlan(1, 0, 0, 36, 2, 5, false, false, false).lengths())
                .containsExactly(0L, 5L, 15L, 35L);
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0, iterations",
        "4, -1, warm-up",
        "12, -1, first length",
        "16, 8, end length",
        "16, 268435458, end length",
        "20, 1, end length",
        "24, 0, multiplier",
        "36, 1, increment"
    })
    void aSendersPlanBeyondTheLimitsIsRefused(int offset, int word, String culprit) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PerfPlan.decode(PLAN.encode().putInt(offset, word)))
                .withMessageContaining(culprit);
    }
}
