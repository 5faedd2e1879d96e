package dev.weft.broker;

import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Internal;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Wire;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How a broker is set up. A value that cannot work is refused with an {@link IllegalArgumentException}.
 *
 * @param name for people; it need not be unique
 * @param listen where clients and other brokers may connect
 * @param peers brokers to connect to, and to connect to again whenever the link fails
 * @param memoryBudgetBytes the most heap that waiting messages may take; at least 16 MiB and 8 times the largest message
 * @param maxMessageBytes the largest payload, up to 1 GiB, and the same on every broker of a mesh
 * @param maxClients how many clients may be connected at once
 * @param stallLimit how long a subscription may hold publishers without progress before it is ended
 * @param groupGrace how long a group keeps its jobs after its last member has left
 * @param mesh how it lives among other brokers
 * @param tuning what it may spend on speed
 * @param tlsDir the PEM files for mutual TLS on every network link, or null
 * @param insecure whether network links may be plain text instead. With neither, the broker uses no network
 * @param permissions what clients may do. With none, every client may do everything; otherwise one that none names is refused
 */
public record BrokerSettings(
        String name,
        List<FabricUrl> listen,
        List<FabricUrl> peers,
        long memoryBudgetBytes,
        int maxMessageBytes,
        int maxClients,
        Duration stallLimit,
        Duration groupGrace,
        MeshSettings mesh,
        Tuning tuning,
        @Nullable Path tlsDir,
        boolean insecure,
        List<Permission> permissions) {
    private static final long MIB = 1024 * 1024;
    private static final long MIN_BUDGET = 16 * MIB;
    private static final int BUDGET_PER_MESSAGE_BYTE = 8;
    private static final int MOST_CLIENTS = 100_000;
    private static final Duration SHORTEST_STALL = Duration.ofSeconds(1);
    private static final Duration LONGEST_STALL = Duration.ofDays(365);
    private static final Duration LONGEST_GRACE = Duration.ofDays(1);

    @Internal
    public BrokerSettings {
        Identity.requireName(name);
        listen = List.copyOf(listen);
        peers = List.copyOf(peers);
        permissions = List.copyOf(permissions);
        Permission.requireDistinct(permissions);
        if (insecure && tlsDir != null) {
            throw new IllegalArgumentException(
                    "Both withTlsDir and withInsecure are set, and a broker has TLS on all network links or none. Remove one.");
        }
        if (maxMessageBytes < 1 || maxMessageBytes > Wire.MAX_MESSAGE_LENGTH) {
            throw new IllegalArgumentException(
                    "max-message is " + maxMessageBytes + " bytes. Set it from 1 B to 1 GiB.");
        }
        long neededBytes = Math.max(MIN_BUDGET, (long) BUDGET_PER_MESSAGE_BYTE * maxMessageBytes);
        if (memoryBudgetBytes < neededBytes) {
            throw new IllegalArgumentException(
                    "memory-budget is %d MiB, but must be at least 16 MiB and %d times max-message. Raise it to %d MiB%s."
                            .formatted(
                                    memoryBudgetBytes / MIB,
                                    BUDGET_PER_MESSAGE_BYTE,
                                    (neededBytes + MIB - 1) / MIB,
                                    memoryBudgetBytes < MIN_BUDGET
                                            ? ""
                                            : ", or lower max-message to "
                                                    + memoryBudgetBytes / BUDGET_PER_MESSAGE_BYTE / MIB + " MiB"));
        }
        if (maxClients < 1 || maxClients > MOST_CLIENTS) {
            throw new IllegalArgumentException(
                    "max-clients is " + maxClients + ". Set it from 1 to " + MOST_CLIENTS + ".");
        }
        if (stallLimit.compareTo(SHORTEST_STALL) < 0 || stallLimit.compareTo(LONGEST_STALL) > 0) {
            throw new IllegalArgumentException("stall-limit is out of range. Set it from 1 s to 365 days.");
        }
        if (groupGrace.isNegative() || groupGrace.compareTo(LONGEST_GRACE) > 0) {
            throw new IllegalArgumentException("group-grace is out of range. Set it from 0 s to 1 day.");
        }
    }

    /** The defaults, with nowhere to listen yet. */
    public static BrokerSettings named(String name) {
        return new BrokerSettings(
                name,
                List.of(),
                List.of(),
                512 * MIB,
                (int) (64 * MIB),
                256,
                Duration.ofSeconds(30),
                Duration.ofMinutes(2),
                MeshSettings.DEFAULTS,
                Tuning.DEFAULTS,
                null,
                false,
                List.of());
    }

    /** Replaces where it listens. The default is nowhere. */
    public BrokerSettings withListen(List<FabricUrl> urls) {
        return with(draft -> draft.listen = urls);
    }

    /** Replaces the brokers that it dials. By default there are none. */
    public BrokerSettings withPeers(List<FabricUrl> urls) {
        return with(draft -> draft.peers = urls);
    }

    /** For a budget under the default, lower the largest message first. */
    public BrokerSettings withMemoryBudget(long bytes) {
        return with(draft -> draft.memoryBudgetBytes = bytes);
    }

    /** For a message over the default, raise the budget first. */
    public BrokerSettings withMaxMessage(int bytes) {
        return with(draft -> draft.maxMessageBytes = bytes);
    }

    /** From 1 to 100,000. The default is 256. */
    public BrokerSettings withMaxClients(int count) {
        return with(draft -> draft.maxClients = count);
    }

    /** From 1 s to 365 days. The default is 30 s. */
    public BrokerSettings withStallLimit(Duration limit) {
        return with(draft -> draft.stallLimit = limit);
    }

    /** From zero to 1 day. The default is 2 minutes. */
    public BrokerSettings withGroupGrace(Duration grace) {
        return with(draft -> draft.groupGrace = grace);
    }

    /** The default is {@link MeshSettings#DEFAULTS}. */
    public BrokerSettings withMesh(MeshSettings settings) {
        return with(draft -> draft.mesh = settings);
    }

    /** Puts mutual TLS on every network link, with a directory such as {@code weft keygen} makes. By default there is none. */
    public BrokerSettings withTlsDir(Path directory) {
        return with(draft -> draft.tlsDir = directory);
    }

    /** Allows network links with no encryption or authentication. Whoever reaches such a broker can join its mesh. */
    public BrokerSettings withInsecure() {
        return with(draft -> draft.insecure = true);
    }

    /** The default is {@link Tuning#DEFAULTS}. */
    public BrokerSettings withTuning(Tuning settings) {
        return with(draft -> draft.tuning = settings);
    }

    /** Replaces the permissions. By default there are none, and every client may do everything. */
    public BrokerSettings withPermissions(List<Permission> rules) {
        return with(draft -> draft.permissions = rules);
    }

    private BrokerSettings with(Consumer<Draft> change) {
        var draft = new Draft();
        change.accept(draft);
        return draft.settle();
    }

    /** A copy that can be changed. */
    private final class Draft {
        List<FabricUrl> listen = listen();
        List<FabricUrl> peers = peers();
        long memoryBudgetBytes = memoryBudgetBytes();
        int maxMessageBytes = maxMessageBytes();
        int maxClients = maxClients();
        Duration stallLimit = stallLimit();
        Duration groupGrace = groupGrace();
        MeshSettings mesh = mesh();
        Tuning tuning = tuning();
        boolean insecure = insecure();
        List<Permission> permissions = permissions();

        @Nullable
        Path tlsDir = tlsDir();

        BrokerSettings settle() {
            return new BrokerSettings(
                    name,
                    listen,
                    peers,
                    memoryBudgetBytes,
                    maxMessageBytes,
                    maxClients,
                    stallLimit,
                    groupGrace,
                    mesh,
                    tuning,
                    tlsDir,
                    insecure,
                    permissions);
        }
    }
}
