package dev.weft.fabric.libfabric;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * An shm endpoint as the others in its process know it. The provider lets one use another's own mapping, which has two consequences
 * in libfabric 2.6. An endpoint may close only when no other here can touch it any more. And one learns where the other lies only
 * from its request to connect, so each must send its own before it takes the other's, after which it would send none.
 */
final class Housemate {
    /** By the name of the file. Its lock guards the members too, which belong to several threads. */
    private static final Map<String, Housemate> ALL = new HashMap<>();

    /** The addresses of those to which it owes a request. Others add, and only the endpoint's thread removes. */
    final Queue<byte[]> strangers = new ConcurrentLinkedQueue<>();

    private final Set<Housemate> users = new HashSet<>();
    private final byte[] address;
    private @Nullable Runnable closing;

    private Housemate(byte[] address) {
        this.address = address;
    }

    static Housemate arrive(byte[] address) {
        synchronized (ALL) {
            return ALL.computeIfAbsent(nameOf(address), _ -> new Housemate(address));
        }
    }

    /** Does nothing if the address is in another process. */
    void meet(byte[] otherAddress) {
        synchronized (ALL) {
            Housemate other = ALL.get(nameOf(otherAddress));
            if (other != null && !equals(other) && other.closing == null && users.add(other)) {
                other.users.add(this);
                strangers.add(other.address);
                other.strangers.add(address);
            }
        }
    }

    /** Says that this endpoint will not touch that one again. */
    void forget(byte[] otherAddress) {
        synchronized (ALL) {
            Housemate other = ALL.get(nameOf(otherAddress));
            if (other != null && other.users.remove(this)) {
                other.closeIfUnused();
            }
        }
    }

    /** For an endpoint that is no longer polled. It is closed now, or later by the thread of its last user. */
    void leave(Runnable close) {
        synchronized (ALL) {
            List.copyOf(ALL.values()).forEach(other -> forget(other.address));
            closing = close;
            closeIfUnused();
        }
    }

    private void closeIfUnused() {
        if (closing != null && users.isEmpty()) {
            ALL.remove(nameOf(address));
            closing.run();
        }
    }

    private static String nameOf(byte[] address) {
        return ShmFiles.nameOf(new String(address, StandardCharsets.ISO_8859_1));
    }
}
