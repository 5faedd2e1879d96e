package dev.weft.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.agrona.UnsafeApi;
import org.junit.jupiter.api.Test;

class PagesTest {
    @Test
    void ringsFromSeveralSlabsAreAlignedAndApart() {
        OfiContract.requireLibrary();
        int length = Berth.RING_BYTES + Pages.BYTES;
        try (var pages = new Pages(true)) {
            long[] rings =
                    LongStream.generate(() -> pages.take(length)).limit(40).toArray();
            for (int i = 0; i < rings.length; i++) {
                UnsafeApi.setMemory(rings[i], length, (byte) i);
            }

            for (int i = 0; i < rings.length; i++) {
                assertThat(rings[i] % Pages.BYTES).isZero();
                assertThat(UnsafeApi.getByte(rings[i])).isEqualTo((byte) i);
                assertThat(UnsafeApi.getByte(rings[i] + length - 1)).isEqualTo((byte) i);
            }
        }
    }
}
