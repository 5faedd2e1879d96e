package dev.weft.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WindowTest {
    private static final long SLOW_NS = 11 * Wire.TICK_NS;

    private final Window.Growth growth = new Window.Growth(8000, new MemoryPool(10_000));
    private long nowNs;

    @Test
    void growsForTheQuickAsFarAsThePoolAllows() {
        var first = new Window(1000, growth, nowNs);
        var second = new Window(1000, growth, nowNs);

        assertThat(takeAll(first, 1)).isEqualTo(8000);
        assertThat(takeAll(second, 1)).isEqualTo(4000);
        first.close();
        assertThat(takeAll(second, 1)).isEqualTo(8000);
    }

    @Test
    void staysSmallForTheSlow() {
        assertThat(takeAll(new Window(1000, growth, nowNs), 2 * Wire.TICK_NS)).isEqualTo(1000);
    }

    @Test
    void shrinksWhenLittleComesButNotWhileMuchWaits() {
        var window = new Window(1000, growth, nowNs);
        takeAll(window, 1);

        assertThat(window.onTaken(10, true, nowNs + SLOW_NS)).isZero();
        for (int i = 2; i < 8; i++) {
            window.onTaken(10, false, nowNs + i * SLOW_NS);
        }
        assertThat(window.size()).isEqualTo(1000);
        assertThat(growth.pool().used()).isZero();
    }

    private int takeAll(Window window, long eachNs) {
        for (int i = 0; i < 10; i++) {
            nowNs += eachNs;
            window.onTaken(window.size(), true, nowNs);
        }
        return window.size();
    }
}
