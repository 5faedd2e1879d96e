package dev.weft.fabric;

import java.lang.invoke.VarHandle;
import org.agrona.concurrent.AtomicBuffer;

/**
 * A word of shared memory in which one end says that it sleeps, and what for.
 *
 * <p>The sleeper sets the mark and then looks for work. The other end publishes work and then looks at the mark. With a
 * full fence between the two steps on each side, at least one of them sees what the other did. Aeron publishes with a
 * release store, which a later load may overtake, so both fences are here.
 */
public final class SleepMark {
    private static final int AWAKE = 0;
    private static final int WANTS_FRAMES = 1;
    private static final int WANTS_FRAMES_OR_ROOM = 2;

    private final AtomicBuffer memory;
    private final int offset;

    /** Takes the four bytes at this offset, which is a multiple of four. Zero there means awake. */
    public SleepMark(AtomicBuffer memory, int offset) {
        this.memory = memory;
        this.offset = offset;
    }

    /** For the sleeper, before its last look for work. */
    public void set(boolean wantsRoom) {
        memory.putIntRelease(offset, wantsRoom ? WANTS_FRAMES_OR_ROOM : WANTS_FRAMES);
        VarHandle.fullFence();
    }

    /** For the sleeper, once it polls again. */
    public void clear() {
        memory.putIntRelease(offset, AWAKE);
    }

    /** For the other end, after it has published frames: whether it must ring. True at most once a sleep. */
    public boolean takeForFrames() {
        return take(WANTS_FRAMES);
    }

    /** For the other end, after it has made room: whether it must ring. True at most once a sleep. */
    public boolean takeForRoom() {
        return take(WANTS_FRAMES_OR_ROOM);
    }

    /** Has no fence, so an end that has published work may rely on it only after an atomic update of its own. */
    public boolean isSet() {
        return memory.getIntVolatile(offset) != AWAKE;
    }

    private boolean take(int least) {
        VarHandle.fullFence();
        return memory.getIntVolatile(offset) >= least && memory.getAndSetInt(offset, AWAKE) != AWAKE;
    }
}
