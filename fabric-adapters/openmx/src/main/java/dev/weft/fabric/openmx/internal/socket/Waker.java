package dev.weft.fabric.openmx.internal.socket;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A thread that watches one or two sockets while its owner sleeps, because a selector cannot. While the owner is awake it is
 * parked, so that arriving frames find nobody for the kernel to wake.
 */
final class Waker implements AutoCloseable {
    private static final int POLLIN = 1;
    private static final int POLLOUT = 4;
    private static final int POLLERR = 8;
    private static final int SO_ERROR = 4;

    // Three struct pollfd, and room for the bell's count.
    private static final int SOCKET = 0;
    private static final int TAP = 8;
    private static final int BELL = 16;
    private static final int EVENTS = 4;
    private static final int RETURNED_EVENTS = 6;
    private static final int BELL_COUNT = 24;

    private final UnsafeBuffer memory = new UnsafeBuffer(ByteBuffer.allocateDirect(BELL_COUNT + Long.BYTES));

    /** The events that the owner waits for; none while it is awake. */
    private final AtomicInteger wanted = new AtomicInteger();

    private final int bell;
    private final Runnable wake;
    private final Thread thread;

    /** The events that the thread is blocked on, or is about to block on. */
    private volatile int watched;

    private volatile boolean closed;

    /** Takes, as {@code tapFd}, a second socket that only receives, or -1. */
    Waker(Libc libc, int fd, int tapFd, String interfaceName, Runnable wake) {
        this.wake = wake;
        bell = libc.eventfd();
        if (bell < 0) {
            throw Sockets.failure(libc, "open an eventfd for", interfaceName);
        }
        memory.putInt(SOCKET, fd);
        memory.putInt(TAP, tapFd);
        memory.putShort(TAP + EVENTS, (short) POLLIN);
        memory.putInt(BELL, bell);
        memory.putShort(BELL + EVENTS, (short) POLLIN);
        thread = Thread.ofPlatform().name("weft-omx-waker").daemon().start(this::run);
    }

    /** Asks for one wake-up, when a frame is in the ring or, if so wished, when the socket takes frames again. */
    void arm(boolean alsoForRoom) {
        int events = alsoForRoom ? POLLIN | POLLOUT : POLLIN;
        wanted.set(events);
        int blockedOn = watched;
        if (blockedOn == 0) {
            LockSupport.unpark(thread);
        } else if ((events & ~blockedOn) != 0) {
            Libc.eventfdWrite(bell);
        }
    }

    void disarm() {
        wanted.set(0);
    }

    @Override
    public void close() {
        closed = true;
        Libc.eventfdWrite(bell);
        LockSupport.unpark(thread);
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        Libc.close(bell);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        while (!closed) {
            int events = wanted.get();
            if (events == 0) {
                LockSupport.park(this);
                Thread.interrupted(); // or park would never block again
                continue;
            }
            // Written before 'wanted' is read again, so either we see a newer wish or its maker sees what we watch.
            watched = events;
            boolean ready = wanted.get() == events && await(events);
            watched = 0;
            if (ready && wanted.getAndSet(0) != 0) {
                wake.run();
            }
        }
    }

    private boolean await(int events) {
        memory.putShort(SOCKET + EVENTS, (short) events);
        if (Libc.poll(memory.addressOffset(), 3, -1) <= 0) {
            return false;
        }
        if (memory.getShort(BELL + RETURNED_EVENTS) != 0) {
            Libc.eventfdRead(bell, memory.addressOffset() + BELL_COUNT);
        }
        return ((returnedEvents(SOCKET) | returnedEvents(TAP)) & events) != 0;
    }

    private int returnedEvents(int entry) {
        int returned = memory.getShort(entry + RETURNED_EVENTS);
        if ((returned & POLLERR) != 0) {
            // An interface that goes down leaves an error, which ends every poll until it has been read.
            Libc.getsockopt(memory.getInt(entry), Libc.SOL_SOCKET, SO_ERROR);
        }
        return returned;
    }
}
