package dev.weft.fabric.tcp;

import dev.weft.fabric.FabricListener;
import dev.weft.fabric.Poller;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a listener told of the addresses behind one name. Each question to the name service has a thread of its own. */
final class LookUp {
    static final long INTERVAL_NS = TimeUnit.SECONDS.toNanos(5);
    static final int MAX_ADDRESSES = 1024;

    private final Supplier<List<InetSocketAddress>> nameService;
    private final FabricListener listener;
    private final Poller poller;
    private volatile @Nullable List<InetSocketAddress> answer;
    private @Nullable Thread asking;
    private boolean started;
    private long dueNs;

    LookUp(Supplier<List<InetSocketAddress>> nameService, FabricListener listener, Poller poller) {
        this.nameService = nameService;
        this.listener = listener;
        this.poller = poller;
    }

    /** A lone address is not told, since dialling the name reaches it. */
    int poll(long nowNs) {
        if (idleLimitNs(nowNs) > 0) {
            return 0;
        }
        List<InetSocketAddress> addresses = answer;
        if (addresses == null) {
            ask();
            return 1;
        }
        answer = null;
        asking = null;
        dueNs = nowNs + INTERVAL_NS;
        if (addresses.size() > 1) {
            addresses.stream()
                    .limit(MAX_ADDRESSES)
                    .forEach(address ->
                            listener.onDiscovered(Endpoint.of(address).url()));
        }
        return 1;
    }

    long idleLimitNs(long nowNs) {
        if (asking != null) {
            return answer == null ? Long.MAX_VALUE : 0;
        }
        return started ? Math.max(0, dueNs - nowNs) : 0;
    }

    /** Waits for an open question, but no longer than the deadline: the system's name service cannot be interrupted. */
    void close(long deadlineNs) {
        if (asking != null) {
            try {
                TimeUnit.NANOSECONDS.timedJoin(asking, deadlineNs - System.nanoTime());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void ask() {
        started = true;
        asking = new Thread(
                () -> {
                    answer = nameService.get();
                    poller.wake();
                },
                "weft-resolver");
        asking.setDaemon(true);
        asking.start();
    }
}
