package dev.weft.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The offers of EFA here are made up after libfabric's sources and documents. None was taken from a device. */
class ChoiceTest {
    private static final int UNLIMITED = Integer.MAX_VALUE;
    private static final int PACKET = 8928;
    private static final int GIB = 1 << 30;

    @Test
    void offerWhoseLimitIsThatOfItsReadsIsPassedOverForItsShortSends() {
        Offer full = efa("efa", "rdmap0-rdm", UNLIMITED);
        var choice = new Choice(
                List.of(efa("efa-direct", "rdmap0-rdm", GIB), efa("efa-direct", "rdmap1-rdm", GIB), full),
                List.of(efa("efa-direct", "rdmap0-rdm", PACKET), efa("efa-direct", "rdmap1-rdm", PACKET), full));

        assertThat(choice.fit()).containsExactly(full);
    }

    @Test
    void namesDecideNothingAndTheOrderIsKept() {
        Offer direct = efa("efa-direct", "rdmap0-rdm", GIB);
        Offer second = efa("efa", "rdmap1-rdm", UNLIMITED);
        var choice = new Choice(
                List.of(efa("efa", "rdmap0-rdm", UNLIMITED), direct, second),
                List.of(second, efa("efa-direct", "rdmap0-rdm", 16_448), efa("efa", "rdmap0-rdm", PACKET)));

        assertThat(choice.fit()).containsExactly(direct, second);
    }

    @Test
    void refusalGivesEachCauseOnceAndARemedy() {
        var choice = new Choice(
                List.of(
                        efa("efa-direct", "rdmap0-rdm", GIB),
                        efa("efa-direct", "rdmap1-rdm", GIB),
                        efa("efa", "rdmap0-rdm", 65_536)),
                List.of(efa("efa-direct", "rdmap0-rdm", PACKET), efa("efa-direct", "rdmap1-rdm", PACKET)));

        assertThat(choice.fit()).isEmpty();
        assertThat(choice.refusal().getMessage())
                .containsOnlyOnce("'efa' on the fabric 'efa-direct' sends at most 8928 bytes, where 16448 are needed")
                .contains("on the fabric 'efa' reads at most 65536 bytes", "?provider=NAME", "tcp://");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            16447  | 64 | 0                  | 0     | sends at most 16447 bytes
            131071 | 64 | 0                  | 0     | reads at most 131071 bytes
            131072 | 63 | 0                  | 0     | holds at most 63 receives
            131072 | 64 | 0x0c00000000000000 | 0     | demands the mode bits 0x400000000000000
            131072 | 64 | 0                  | 0x204 | demands the mr_mode bits 0x200
            """)
    void offerThatLacksOneThingGivesWayToOneWithJustEnough(
            int longest, int receives, long mode, int mrMode, String cause) {
        var lacking = new Offer(0, new Offer.Source("a", "f", "d"), longest, 0, receives, mode, mrMode, false);
        var enough = new Offer(0, new Offer.Source("b", "f", "d"), 131_072, 0, 64, Choice.MODES, 0x75, false);
        List<Offer> both = List.of(lacking, enough);

        assertThat(new Choice(both, both).fit()).containsExactly(enough);
        assertThat(new Choice(List.of(lacking), both).refusal()).hasMessageContaining(cause);
    }

    private static Offer efa(String fabric, String domain, int longest) {
        long mode = fabric.equals("efa-direct") ? Abi.FI_CONTEXT2 : 0;
        return new Offer(0, new Offer.Source("efa", fabric, domain), longest, 32, 4096, mode, Choice.MR_MODES, false);
    }
}
