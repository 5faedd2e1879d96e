package dev.weft.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SpinTest {
    private static final long MILLISECOND = 1_000_000;

    private final Spin spin = new Spin();
    private long nowNs = System.nanoTime();

    @Test
    void spinsOnlyBrieflyAfterWork() {
        assertThat(spinsAfterWork()).isTrue();
        assertThat(spin.isWorthIt(nowNs + MILLISECOND)).isFalse();
    }

    @Test
    void loneEventAfterAQuietSpellGetsNoSpin() {
        assertThat(spinsAfterWork()).isTrue();
        nowNs += 1000 * MILLISECOND;

        spin.onWork(nowNs);

        assertThat(spin.isWorthIt(nowNs + 1000)).isFalse();
    }

    @Test
    void oneSlowYieldChangesNothing() {
        yieldFor(20 * MILLISECOND);

        assertThat(spinsAfterWork()).isTrue();
    }

    @Test
    void busyHostEndsSpinningUntilYieldsAreQuickAgain() {
        for (int i = 0; i < 20; i++) {
            yieldFor(3 * MILLISECOND);
        }
        nowNs += 900 * MILLISECOND;
        assertThat(spinsAfterWork()).isFalse();

        nowNs += 100 * MILLISECOND;
        for (int i = 0; i < 100; i++) {
            yieldFor(1000);
        }
        yieldFor(3 * MILLISECOND);

        assertThat(spinsAfterWork()).isTrue();
    }

    private void yieldFor(long durationNs) {
        spin.onYielded(nowNs, nowNs + durationNs);
        nowNs += durationNs;
    }

    private boolean spinsAfterWork() {
        for (int i = 0; i < 20; i++) {
            spin.onWork(nowNs);
        }
        return spin.isWorthIt(nowNs + 1000);
    }
}
