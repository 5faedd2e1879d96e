package dev.weft.fabric.libfabric;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;

/**
 * Keeps the JVM's signal handlers in place. The JVM takes SIGSEGV in its normal work and stops in good order on SIGTERM, while
 * libfabric's shm provider and the PSM libraries that it links take both for the end of the process.
 */
final class Signals {
    /** SIGINT, SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV and SIGTERM. */
    private static final int[] GUARDED = {2, 4, 6, 7, 8, 11, 15};

    /** More than a {@code struct sigaction}. */
    private static final int ACTION_BYTES = 256;

    private Signals() {}

    /** Tells PSM to install no handlers as it loads. Even for a moment they would be fatal, since they pass nothing on. */
    static void forbidPsmHandlers() {
        C.setVariable("IPATH_NO_BACKTRACE", "1");
    }

    /** Runs native code, and then puts back the handlers that it found. */
    static synchronized <T> T keptDuring(Supplier<T> action) {
        MemorySegment sigaction = C.libc("sigaction");
        try (Arena arena = Arena.ofConfined()) {
            long saved = arena.allocate((long) GUARDED.length * ACTION_BYTES, Long.BYTES)
                    .address();
            for (int i = 0; i < GUARDED.length; i++) {
                C.call(sigaction, GUARDED[i], 0, saved + (long) i * ACTION_BYTES);
            }
            try {
                return action.get();
            } finally {
                for (int i = 0; i < GUARDED.length; i++) {
                    C.call(sigaction, GUARDED[i], saved + (long) i * ACTION_BYTES, 0);
                }
            }
        }
    }
}
