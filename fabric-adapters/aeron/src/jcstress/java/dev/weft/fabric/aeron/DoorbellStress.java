package dev.weft.fabric.aeron;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.weft.fabric.SleepMark;
import org.agrona.concurrent.UnsafeBuffer;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * One end falls asleep while the other publishes, with a release store as Aeron does. A result says whether the sleeper
 * saw the work, and whether the other end rang.
 */
public final class DoorbellStress {
    private static final int MARK = 0;
    private static final int WORK = 128;
    private static final int LENGTH = 136;

    private DoorbellStress() {}

    @JCStressTest
    @Outcome(id = "false, false", expect = FORBIDDEN, desc = "A lost wake-up")
    @Outcome(expect = ACCEPTABLE, desc = "Seen, rung or both")
    @State
    public static class Frames {
        private final UnsafeBuffer memory = new UnsafeBuffer(new byte[LENGTH]);
        private final SleepMark mark = new SleepMark(memory, MARK);

        @Actor
        public void reader(ZZ_Result result) {
            mark.set(false);
            result.r1 = memory.getIntVolatile(WORK) != 0;
        }

        @Actor
        public void writer(ZZ_Result result) {
            memory.putIntRelease(WORK, 1);
            result.r2 = mark.takeForFrames();
        }
    }

    @JCStressTest
    @Outcome(id = "false, false", expect = FORBIDDEN, desc = "A lost wake-up")
    @Outcome(expect = ACCEPTABLE, desc = "Seen, rung or both")
    @State
    public static class Room {
        private final UnsafeBuffer memory = new UnsafeBuffer(new byte[LENGTH]);
        private final SleepMark mark = new SleepMark(memory, MARK);

        @Actor
        public void writer(ZZ_Result result) {
            mark.set(true);
            result.r1 = memory.getIntVolatile(WORK) != 0;
        }

        @Actor
        public void reader(ZZ_Result result) {
            memory.putIntRelease(WORK, 1);
            result.r2 = mark.takeForRoom();
        }
    }

    /** Shows that the run is able to find the fault that the fences prevent. */
    @JCStressTest
    @Outcome(id = "false, false", expect = ACCEPTABLE_INTERESTING, desc = "A lost wake-up")
    @Outcome(expect = ACCEPTABLE, desc = "Seen, rung or both")
    @State
    public static class WithoutFences {
        private final UnsafeBuffer memory = new UnsafeBuffer(new byte[LENGTH]);

        @Actor
        public void reader(ZZ_Result result) {
            memory.putIntRelease(MARK, 1);
            result.r1 = memory.getIntVolatile(WORK) != 0;
        }

        @Actor
        public void writer(ZZ_Result result) {
            memory.putIntRelease(WORK, 1);
            result.r2 = memory.getIntVolatile(MARK) != 0;
        }
    }
}
