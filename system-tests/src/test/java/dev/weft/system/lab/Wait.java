package dev.weft.system.lab;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits for conditions. */
public final class Wait {
    /** The deadline for whatever has no promised one. It is long enough for a loaded machine; {@code -Dweft.patience} sets its seconds. */
    public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("weft.patience", 120));

    private static final Duration INTERVAL = Duration.ofMillis(50);

    private Wait() {}

    public static ConditionFactory patiently(String what) {
        return Awaitility.await(what)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(INTERVAL)
                .atMost(PATIENCE);
    }

    /** Lets time pass, where the passing of time is itself what is tested. */
    public static void elapse(Duration time) {
        try {
            Thread.sleep(time);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("interrupted", e);
        }
    }
}
