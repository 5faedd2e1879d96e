package dev.weft.fabric.tcp;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Bounds the links that a fabric has accepted, by itself and together with the process's other fabrics. */
final class AcceptLimit {
    /** The brokers of one process share its file descriptors. */
    private static final AtomicInteger IN_PROCESS = new AtomicInteger();

    private final Set<TcpLink> lingering = new LinkedHashSet<>();
    private final int maxInFabric;
    private final int maxInProcess;
    private int inFabric;

    AcceptLimit(int maxInFabric, int maxInProcess) {
        this.maxInFabric = maxInFabric;
        this.maxInProcess = maxInProcess;
    }

    /** Returns whether one more fits. A link that was closed here, and only waits for the other end, gives way. */
    boolean makeRoom() {
        if (isFull() && !lingering.isEmpty()) {
            lingering.iterator().next().release();
        }
        return !isFull();
    }

    void onAccepted() {
        inFabric++;
        IN_PROCESS.incrementAndGet();
    }

    void onLingering(TcpLink link) {
        lingering.add(link);
    }

    void onReleased(TcpLink link) {
        lingering.remove(link);
        inFabric--;
        IN_PROCESS.decrementAndGet();
    }

    private boolean isFull() {
        return inFabric >= maxInFabric || IN_PROCESS.get() >= maxInProcess;
    }
}
