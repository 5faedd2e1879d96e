package dev.weft.nats.connection;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.nats.auth.Logins;
import dev.weft.nats.jetstream.Directory;
import dev.weft.nats.wire.Parser;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.stream.ByteWriter;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** What the connections of one gateway have in common. All but {@link #warn} is for the broker's thread. */
public final class Shared {
    public static final Capabilities CAPABILITIES =
            new Capabilities("nats", Capabilities.Reach.ROUTED, Integer.MAX_VALUE);

    /** Beyond the clients that the broker takes, so many may wait to be admitted. */
    private static final int SPARE_NEWCOMERS = 256;

    private static final int LINES_PER_PERIOD = 10;
    private static final long PERIOD_NS = TimeUnit.SECONDS.toNanos(10);

    public final int maxPayload;
    public final boolean hasTls;
    public final Logins logins;
    public final Addresses addresses = new Addresses();
    public final Directory jetStream;

    /** Those of the gateway's fabric, once that is open. */
    public FabricCounters counters = new FabricCounters();

    /** Those that have been admitted. */
    public final Set<NatsConnection> clients = ConcurrentHashMap.newKeySet();

    final String brokerName;
    final String serverId;
    final long pingIntervalNs;
    final MemoryPool memory;
    final SecureRandom random = new SecureRandom();
    final Parser parser;
    final ByteQueue.Spares spares = new ByteQueue.Spares();

    /** For one message on its way in, and for the header block of one on its way out. */
    final ByteWriter inbound = new ByteWriter(1024);

    final ByteWriter outbound = new ByteWriter(1024);

    /** Those that have not been admitted, the oldest first. */
    final Set<NatsConnection> newcomers = new LinkedHashSet<>();

    long lastClientNumber;

    private final System.Logger log = Loggers.of(Shared.class);
    private final int maxClients;
    private long periodEndNs = System.nanoTime();
    private int lines;

    public Shared(
            String brokerName,
            int maxClients,
            int maxPayload,
            int maxMessageBytes,
            boolean hasTls,
            Logins logins,
            long pingIntervalNs,
            MemoryPool memory) {
        this.brokerName = brokerName;
        this.maxClients = maxClients;
        this.maxPayload = maxPayload;
        this.hasTls = hasTls;
        this.logins = logins;
        this.pingIntervalNs = pingIntervalNs;
        this.memory = memory;
        jetStream = new Directory(maxMessageBytes, memory);
        parser = new Parser(maxPayload);
        serverId = "WEFT" + HexFormat.of().withUpperCase().toHexDigits(random.nextLong());
    }

    /** Returns whether the oldest had to go. So those who say nothing cannot keep others out. */
    public boolean makeRoomForNewcomer() {
        boolean isFull = newcomers.size() >= maxClients + SPARE_NEWCOMERS;
        if (isFull) {
            newcomers.iterator().next().release();
        }
        return isFull;
    }

    /** Any client can cause these without end, so only a few are logged in each period. */
    public synchronized void warn(String line) {
        long nowNs = System.nanoTime();
        if (nowNs - periodEndNs >= 0) {
            periodEndNs = nowNs + PERIOD_NS;
            lines = 0;
        }
        if (lines++ < LINES_PER_PERIOD) {
            log.log(Level.WARNING, Text.printable(line));
        }
    }

    boolean needsProof() {
        return hasTls || !logins.isEmpty();
    }

    /** Whether whoever keeps much memory for long is in the way. */
    boolean isShortOfMemory() {
        return memory.used() > memory.limit() / 4 * 3;
    }
}
