package dev.weft.broker.internal.discovery;

import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.report.Unreached;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.protocol.Connection;
import dev.weft.protocol.Identity;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gets links as far as the handshake: accepts them, and keeps one open to every peer that was listed, discovered or told of. */
public final class Connector implements FabricListener {
    private static final System.Logger LOG = Loggers.of(Connector.class);
    private static final int HANDSHAKE_TICKS = 120;
    private static final int LONGEST_BACKOFF_TICKS = 10;
    private static final int MAX_DISCOVERED = 8192;

    /** An address that was not listed is given up after five minutes without a link or a mention. */
    private static final int FORGET_TICKS = 3000;

    /** How long one of two brokers that have learnt of each other lets the other dial first. */
    private static final int COURTESY_TICKS = 5;

    /** Twice the time between look-ups of a name. */
    private static final int MENTION_TICKS = 100;

    private static final int EAGER_TICKS = 600;
    private static final int EAGER_BACKOFF_TICKS = 1;

    private final Fabric fabric;
    private final Identity local;
    private final Connection.Greeter greeter;
    private final Mesh mesh;
    private final Map<FabricUrl, Target> targets = new LinkedHashMap<>();
    private final ArrayDeque<Handshake> handshakes = new ArrayDeque<>();
    private long ticks;

    /** Those that a tick must look at. */
    private final Map<FabricUrl, Target> unlinked = new LinkedHashMap<>();

    /** The others, by the incarnation that they are linked to, until a link to that comes or goes. */
    private final Map<Long, Map<FabricUrl, Target>> linked = new HashMap<>();

    private final Map<FabricUrl, String> troubles = new LinkedHashMap<>();
    private boolean listensOnNetwork;

    private record Handshake(Connection connection, long lastTick) {}

    private static final class Target {
        @Nullable
        Connection connection;

        String lastFailure = "";
        boolean isItself;
        int backoffTicks;
        long dueTick;
        long forgetTick = Long.MAX_VALUE;

        /** Whether nobody need be there: its broker has stopped in good order, or only a name has led there. A link ends that. */
        boolean mayBeVacant;

        long mentionedTick;

        /** Until when it is tried often, because its broker may be restarting, and waits only a moment for its peers. */
        long eagerUntilTick;

        /** The broker there, if the last try found that it cannot be a peer. Otherwise zero. */
        long rejectedBy;

        /** The broker that was said to be there, or zero. */
        long incarnation;

        void onLinked(long tick) {
            forgetTick = Math.max(forgetTick, tick + FORGET_TICKS);
            eagerUntilTick = tick + EAGER_TICKS;
        }
    }

    /** A name may list a broker for a while after it has gone. */
    private final class NameService implements FabricListener {
        @Override
        public LinkHandler onAccept() {
            return newConnection();
        }

        @Override
        public void onDiscovered(FabricUrl url) {
            boolean isNew = !targets.containsKey(url);
            onLearnt(url, 0);
            if (isNew) {
                allowVacancy(url);
            }
        }
    }

    public Connector(Fabric fabric, Identity local, Connection.Greeter greeter, Mesh mesh) {
        this.mesh = mesh;
        this.fabric = fabric;
        this.local = local;
        this.greeter = greeter;
    }

    /**
     * Connects now, and again whenever the link fails.
     *
     * @throws FabricException if the URL can never work
     */
    public void keepConnected(FabricUrl url) {
        var target = new Target();
        if (targets.putIfAbsent(url, target) == null) {
            unlinked.put(url, target);
            dial(url, target);
            fabric.lookUp(url, new NameService());
        }
    }

    @Override
    public LinkHandler onAccept() {
        return newConnection();
    }

    @Override
    public void onDiscovered(FabricUrl url) {
        onLearnt(url, 0);
    }

    @Override
    public void onUnreachable(FabricUrl url, String trouble) {
        troubles.compute(url, (key, old) -> trouble.isEmpty() ? null : trouble);
    }

    /** Why nobody new can connect at one of its URLs, if that is so. */
    @Nullable
    public String trouble() {
        return troubles.values().stream().findFirst().orElse(null);
    }

    public void onLearnt(FabricUrl url, long incarnation) {
        Target target = targets.get(url);
        if (target == null && targets.size() < MAX_DISCOVERED) {
            target = new Target();
            target.forgetTick = ticks;
            targets.put(url, target);
        }
        if (target == null || target.isItself) {
            return;
        }
        unlinked.put(url, target);
        target.dueTick = ticks + (incarnation != 0 && incarnation < local.incarnation() ? COURTESY_TICKS : 0);
        if (target.forgetTick != Long.MAX_VALUE) {
            target.forgetTick = ticks + FORGET_TICKS;
            target.incarnation = incarnation;
            target.mentionedTick = ticks;
        }
    }

    public void onLinksChanged(long peer) {
        Objects.requireNonNullElse(linked.remove(peer), Map.<FabricUrl, Target>of())
                .forEach((url, target) -> {
                    if (target.equals(targets.get(url))) {
                        target.onLinked(ticks);
                        unlinked.put(url, target);
                    }
                });
    }

    /** It is still dialled, since the broker may come back and know of no other. */
    public void allowVacancy(FabricUrl url) {
        Target target = targets.get(url);
        if (target != null && target.forgetTick != Long.MAX_VALUE) {
            target.mayBeVacant = true;
        }
    }

    @Override
    public String name() {
        return local.name();
    }

    /** Leaves out its own addresses, and those unlisted that are of another mesh, or vacated and no longer mentioned. */
    public Stream<Unreached> unreached() {
        return targets.entrySet().stream()
                .filter(each -> isUnreached(each.getKey(), each.getValue()))
                .map(each -> new Unreached(each.getKey().toString(), each.getValue().lastFailure));
    }

    public void onListening(boolean onNetwork) {
        listensOnNetwork = onNetwork;
    }

    boolean listensOnNetwork() {
        return listensOnNetwork;
    }

    /** Whether there is an address that has not answered yet, or with {@code evenIfFailed} one at which nobody was found. */
    boolean awaitsAny(boolean evenIfFailed) {
        return targets.entrySet().stream().anyMatch(each -> {
            Target target = each.getValue();
            return target.dueTick != Long.MAX_VALUE
                    && target.rejectedBy == 0
                    && (evenIfFailed || target.lastFailure.isEmpty())
                    && !isLinked(each.getKey(), target)
                    && !mesh.isLive(target.incarnation);
        });
    }

    /** Why the mesh refuses this broker, if more brokers do so than have taken it. Strangers that it has only found do not count. */
    @Nullable
    String rejection(long peers) {
        var reasons = new LinkedHashMap<Long, String>();
        targets.forEach((url, target) -> {
            if (target.rejectedBy != 0 && target.dueTick != Long.MAX_VALUE && !mesh.isLive(target.rejectedBy)) {
                reasons.putIfAbsent(target.rejectedBy, Text.printable(url + ": " + target.lastFailure));
            }
        });
        return reasons.size() > peers ? reasons.values().iterator().next() : null;
    }

    public void tick() {
        ticks++;
        while (!handshakes.isEmpty() && handshakes.element().lastTick() < ticks) {
            Connection connection = handshakes.remove().connection();
            if (!connection.isJoined()) {
                connection.close("The handshake timed out. Check that both ends are Weft.");
            }
        }
        handshakes.removeIf(handshake ->
                handshake.connection().isJoined() || handshake.connection().closeReason() != null);

        if (!unlinked.isEmpty()) {
            unlinked.entrySet().removeIf(each -> isSettled(each.getKey(), each.getValue()));
        }
    }

    private boolean isSettled(FabricUrl url, Target target) {
        mind(url, target);
        if (target.connection == null && ticks > target.forgetTick) {
            targets.remove(url);
            return true;
        }
        if (!isLinked(url, target)) {
            return target.isItself;
        }
        long peer = target.connection == null
                ? target.incarnation
                : Objects.requireNonNull(target.connection.remote()).incarnation();
        linked.computeIfAbsent(peer, key -> new LinkedHashMap<>(2)).put(url, target);
        return true;
    }

    private void mind(FabricUrl url, Target target) {
        Connection connection = target.connection;
        String closeReason = connection == null ? null : connection.closeReason();
        boolean isLinked = isLinked(url, target);
        if (isLinked) {
            target.onLinked(ticks);
            target.mayBeVacant &= closeReason != null;
        }
        if (connection != null && closeReason != null) {
            target.connection = null;
            Identity found = connection.remote();
            target.rejectedBy = connection.isRejected() && found != null ? found.incarnation() : 0;
            target.isItself = found != null && found.incarnation() == local.incarnation();
            if (connection.isJoined()) {
                target.backoffTicks = 0;
                target.lastFailure = "";
            }
            onFailure(url, target, closeReason);
            boolean isStranger =
                    found != null && !found.mesh().equals(local.mesh()) && target.forgetTick != Long.MAX_VALUE;
            if (isStranger || target.isItself) {
                target.dueTick = Long.MAX_VALUE;
            }
        } else if (connection == null && !isLinked && ticks >= target.dueTick) {
            try {
                dial(url, target);
            } catch (FabricException e) {
                onFailure(url, target, String.valueOf(e.getMessage()));
            }
        }
    }

    private boolean isUnreached(FabricUrl url, Target target) {
        return !target.lastFailure.isEmpty()
                && target.dueTick != Long.MAX_VALUE
                && !isLinked(url, target)
                && (!target.mayBeVacant || ticks - target.mentionedTick < MENTION_TICKS);
    }

    private boolean isLinked(FabricUrl url, Target target) {
        return target.connection == null ? isLinkedOtherwise(url, target) : target.connection.isJoined();
    }

    private boolean isLinkedOtherwise(FabricUrl url, Target target) {
        Peer peer = target.incarnation == 0 ? null : mesh.find(target.incarnation);
        return peer != null
                && peer.session().links().stream()
                        .anyMatch(state -> state.link().capabilities().scheme().equals(url.scheme()));
    }

    /** A failure that repeats is logged once. */
    private void onFailure(FabricUrl url, Target target, String reason) {
        if (!target.isItself && !reason.equals(target.lastFailure)) {
            target.lastFailure = reason;
            LOG.log(Level.INFO, () -> Text.printable("No link to " + url + ": " + reason));
        }

        target.dueTick = ticks + target.backoffTicks;
        target.backoffTicks = Math.min(
                ticks < target.eagerUntilTick && target.rejectedBy == 0 ? EAGER_BACKOFF_TICKS : LONGEST_BACKOFF_TICKS,
                2 * target.backoffTicks + 1);
    }

    private void dial(FabricUrl url, Target target) {
        Connection connection = newConnection();
        connection.dialled(fabric.connect(url, connection));
        target.connection = connection;
    }

    private Connection newConnection() {
        var connection = new Connection(local, greeter);
        handshakes.add(new Handshake(connection, ticks + HANDSHAKE_TICKS));
        return connection;
    }
}
