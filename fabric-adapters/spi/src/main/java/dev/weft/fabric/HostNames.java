package dev.weft.fabric;

import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.agrona.UnsafeApi;

/**
 * Looks up the names of brokers, with answers that are two seconds old at most.
 *
 * <p>The JVM keeps an answer for 30 s and a failure for 10 s, which hides a broker that is new or has moved. Its settings for
 * that belong to the application, and are read only once; and Java 17 has no call that passes the cache by. So this drops the one
 * name from the cache, through the access that Agrona needs anyway.
 */
@Internal
public final class HostNames {
    private static final long MAX_AGE_NS = TimeUnit.SECONDS.toNanos(2);
    private static final Map<?, ?> JVM_CACHE = findJvmCache();

    /** When each name was last dropped, for those where that is recent. */
    private static final Map<String, Long> DROPPED_NS = new HashMap<>();

    private HostNames() {}

    /** Blocks for as long as the name service takes. */
    public static List<InetAddress> resolve(String host) throws UnknownHostException {
        dropIfOld(host);
        return List.of(InetAddress.getAllByName(host));
    }

    private static synchronized void dropIfOld(String host) {
        long nowNs = System.nanoTime();
        DROPPED_NS.values().removeIf(thenNs -> nowNs - thenNs >= MAX_AGE_NS);
        if (DROPPED_NS.putIfAbsent(host, nowNs) == null) {
            JVM_CACHE.remove(host);
        }
    }

    private static Map<?, ?> findJvmCache() {
        try {
            InetAddress.getLoopbackAddress(); // initialises the class
            Field field = InetAddress.class.getDeclaredField("cache");
            return (Map<?, ?>)
                    UnsafeApi.getReference(UnsafeApi.staticFieldBase(field), UnsafeApi.staticFieldOffset(field));
        } catch (NoSuchFieldException | RuntimeException | LinkageError e) {
            Loggers.of(HostNames.class)
                    .log(
                            System.Logger.Level.WARNING,
                            "This JVM hides its cache of host names, so a broker that moves is found late."
                                    + " Set the security property networkaddress.cache.ttl to 2.");
            return new HashMap<>();
        }
    }
}
