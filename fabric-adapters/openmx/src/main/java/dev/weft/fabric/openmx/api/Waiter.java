package dev.weft.fabric.openmx.api;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.weft.fabric.Poller;
import dev.weft.fabric.openmx.internal.socket.Port;
import java.util.function.BooleanSupplier;

/** Polls a port on the caller's thread until something has happened. When all is quiet it spins, yields and then sleeps. */
final class Waiter implements AutoCloseable {
    /** After this the partner may be waiting for our ack, or for our core. */
    private static final long BUSY_NS = MICROSECONDS.toNanos(20);

    private final Mailbox mailbox;
    private final long spinNs;
    private final Poller poller = new Poller();

    Waiter(Mailbox mailbox) {
        this.mailbox = mailbox;
        spinNs = mailbox.options().spin().toNanos();
    }

    /** Returns whether the condition came true in time. */
    @SuppressWarnings("ThreadPriorityCheck") // the yield is for a partner on the same core
    boolean await(Port port, BooleanSupplier condition, long timeoutNs) throws InterruptedException {
        if (condition.getAsBoolean()) {
            return true;
        }
        long startNs = System.nanoTime();
        long lastWorkNs = startNs;
        for (long nowNs = startNs; ; nowNs = System.nanoTime()) {
            int work = port.poll(nowNs);
            if (condition.getAsBoolean()) {
                return true;
            }
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            long leftNs = timeoutNs - (nowNs - startNs);
            if (leftNs <= 0) {
                return false;
            }
            long quietNs = nowNs - lastWorkNs;
            if (work > 0) {
                lastWorkNs = System.nanoTime();
            } else if (quietNs >= Math.min(BUSY_NS, spinNs)) {
                mailbox.acknowledgeNow();
                if (quietNs < spinNs) {
                    Thread.yield();
                } else {
                    sleep(port, Math.min(leftNs, port.idleLimitNs(nowNs)));
                }
            }
        }
    }

    @Override
    public void close() {
        poller.close();
    }

    private void sleep(Port port, long durationNs) {
        if (durationNs > 0) {
            port.prepareToSleep(poller);
            poller.sleep(durationNs);
            poller.dispatch(System.nanoTime());
        }
    }
}
