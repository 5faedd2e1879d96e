package dev.weft.streams.cluster;

import io.aeron.driver.NameResolver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Looks up the members' names again and again on a thread of its own, since a look-up may take seconds. */
final class Addresses implements AutoCloseable {
    private static final long INTERVAL_NS = TimeUnit.SECONDS.toNanos(1);

    private final List<Endpoint> members;
    private final Map<String, InetAddress> known = new ConcurrentHashMap<>();
    private final Thread thread = new Thread(this::run, "weft-log-names");
    private volatile boolean closed;

    Addresses(List<Endpoint> members) {
        this.members = members;
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    /** The last address that the member's name had, or null if it has had none. */
    @Nullable
    InetSocketAddress of(int member) {
        Endpoint endpoint = members.get(member);
        InetAddress address = known.get(bare(endpoint.host()));
        return address == null ? null : new InetSocketAddress(address, endpoint.port());
    }

    /** A view, because a media driver closes its resolver, and the look-ups must outlast each driver. */
    NameResolver resolver() {
        return new NameResolver() {
            @Override
            public @Nullable InetAddress resolve(String name, String uriParamName, boolean isReResolution) {
                return known.get(bare(name));
            }
        };
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }

    private void run() {
        while (!closed) {
            for (Endpoint member : members) {
                try {
                    known.put(bare(member.host()), InetAddress.getByName(member.host()));
                } catch (UnknownHostException e) {
                    Faults.LOG.log(System.Logger.Level.DEBUG, () -> member.host() + " has no address now");
                }
            }
            LockSupport.parkNanos(INTERVAL_NS);
        }
    }

    private static String bare(String host) {
        return host.startsWith("[") ? host.substring(1, host.length() - 1) : host;
    }
}
