package dev.weft.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PayloadStoreTest {
    private static final int MIB = 1 << 20;

    private final MemoryPool pool = new MemoryPool(64 * MIB);
    private final PayloadStore store = new PayloadStore(4 * MIB);

    @Test
    void arrayFitsItsPayloadWithAnEighthToSpareAtMost() {
        for (int length = 8192; length < 3 * MIB; length += length / 37) {
            LargePayload payload = obtain(length);
            assertThat(payload.bytes.length).isBetween(length, length + length / 8);
            payload.letGo(pool);
        }
    }

    @Test
    void payloadIsUsedAgainOnlyAfterItsLastUser() {
        LargePayload shared = obtain(MIB);
        shared.keep(pool);

        shared.letGo(pool);
        assertThat(pool.used()).isEqualTo(MIB);
        assertThat(obtain(MIB)).isNotSameAs(shared);
        shared.letGo(pool);
        assertThat(pool.used()).as("what the other takes").isEqualTo(MIB);
        assertThat(obtain(MIB - 1)).isSameAs(shared);
    }

    @Test
    void keepsNoMoreThanItsLimit() {
        List<LargePayload> first = obtainTen();
        first.forEach(payload -> payload.letGo(pool));

        assertThat(obtainTen()).filteredOn(first::contains).hasSize(4);
    }

    @Test
    void givesItsSparesUpWhenIdle() {
        LargePayload payload = obtain(MIB);
        for (int i = 0; i < 50; i++) {
            payload.letGo(pool);
            store.tick();
            assertThat(obtain(MIB)).isSameAs(payload);
        }
        payload.letGo(pool);

        for (int i = 0; i < 20; i++) {
            store.tick();
        }

        assertThat(obtain(MIB)).isNotSameAs(payload);
    }

    private List<LargePayload> obtainTen() {
        return Stream.generate(() -> obtain(MIB)).limit(10).toList();
    }

    private LargePayload obtain(int length) {
        pool.take(length);
        return store.obtain(length);
    }
}
