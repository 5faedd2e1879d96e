package dev.weft.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PayloadStoreTest {
    private static final int MIB = 1 << 20;

    private final PayloadStore store = new PayloadStore(4 * MIB);

    @Test
    void arrayFitsItsPayloadWithAnEighthToSpareAtMost() {
        for (int length = 8192; length < 3 * MIB; length += length / 37) {
            LargePayload payload = store.obtain(length);
            assertThat(payload.bytes.length).isBetween(length, length + length / 8);
            payload.release();
        }
    }

    @Test
    void payloadIsUsedAgainOnlyAfterItsLastUser() {
        LargePayload shared = store.obtain(MIB);
        shared.retain();

        shared.release();
        assertThat(store.obtain(MIB)).isNotSameAs(shared);
        shared.release();
        assertThat(store.obtain(MIB - 1)).isSameAs(shared);
    }

    @Test
    void keepsNoMoreThanItsLimit() {
        List<LargePayload> first = obtainTen();
        first.forEach(LargePayload::release);

        assertThat(obtainTen()).filteredOn(first::contains).hasSize(4);
    }

    @Test
    void givesItsSparesUpWhenIdle() {
        LargePayload payload = store.obtain(MIB);
        for (int i = 0; i < 50; i++) {
            payload.release();
            store.tick();
            assertThat(store.obtain(MIB)).isSameAs(payload);
        }
        payload.release();

        for (int i = 0; i < 20; i++) {
            store.tick();
        }

        assertThat(store.obtain(MIB)).isNotSameAs(payload);
    }

    private List<LargePayload> obtainTen() {
        return Stream.generate(() -> store.obtain(MIB)).limit(10).toList();
    }
}
