package dev.weft.fabric.tck;

import dev.weft.fabric.Internal;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Waits for assertions to hold, with a deadline that a busy machine can meet. */
@Internal
public final class Await {
    private static final Duration DEADLINE = Duration.ofSeconds(45);

    private Await() {}

    /** Runs the assertions until they pass, and throws their last failure when time is up. */
    public static void until(Runnable assertions) {
        long deadlineNs = System.nanoTime() + DEADLINE.toNanos();
        for (long pauseMs = 1; ; pauseMs = Math.min(pauseMs * 2, 20)) {
            try {
                assertions.run();
                return;
            } catch (AssertionError e) {
                if (System.nanoTime() - deadlineNs > 0) {
                    throw e;
                }
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pauseMs));
        }
    }
}
