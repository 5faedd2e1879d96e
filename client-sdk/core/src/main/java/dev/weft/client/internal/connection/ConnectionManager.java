package dev.weft.client.internal.connection;

import dev.weft.client.ConnectionEvent;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.metrics.Meters;
import dev.weft.client.internal.publish.Outbox;
import dev.weft.client.internal.subscribe.Subscriptions;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Text;
import dev.weft.protocol.Identity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Keeps the client with the best broker that there is: connects, reconnects and moves. Every method needs the client's lock. */
public final class ConnectionManager {
    private static final int MAX_URLS = 32;

    public final Events events;

    final Services services;
    final RandomGenerator random;
    final LongSupplier keys;

    private final EventLoop loop;
    private final Outbox outbox;
    private final Subscriptions subscriptions;
    private final @Nullable Meters meters;
    private final Listener listener;
    private final List<FabricUrl> urls;

    /** Every connection that has completed its handshake and is not closed, those that the client is leaving included. */
    private final List<BrokerConnection> open = new ArrayList<>();

    private final MeshWait meshWait = new MeshWait();
    private @Nullable BrokerConnection present;
    private @Nullable Dialler dialler;
    private @Nullable Move move;

    /** Looks for a broker that answers while the present one is silent. */
    private @Nullable Dialler standIn;

    private int timesFoundAgain;
    private boolean hasAnnounced;
    private boolean saidItStays;
    private boolean isLeaving;
    private boolean saidGoodbye;
    private long brokenNs;
    private String breakDetail = "";

    /** Hears how it fares. */
    public interface Listener {
        void onConnected(Identity broker);

        /** There is no broker, and no more is tried. */
        void end(WeftException cause);
    }

    /** The keys are secrets, from which its client ids are made. */
    public ConnectionManager(
            Services services, @Nullable Meters meters, RandomGenerator random, LongSupplier keys, Listener listener) {
        this.services = services;
        this.meters = meters;
        this.random = random;
        this.keys = keys;
        this.listener = listener;
        loop = services.loop();
        outbox = services.outbox();
        subscriptions = services.subscriptions();
        events = new Events(loop.workers);
        urls = parse(loop.options.urls());
        boolean waits = loop.options.waitsForBroker();
        if (waits) {
            urls.forEach(services.fabrics()::requireServed);
        }
        brokenNs = loop.clock.nanoTime();
        dialler = new Dialler(this, urls, waits ? Dialler.Purpose.RECONNECT : Dialler.Purpose.CONNECT, null);
    }

    @Nullable
    BrokerConnection present() {
        return present;
    }

    public boolean isConnected() {
        return present != null;
    }

    /** Sends what has been written to any lane or connection, and returns the amount of work. */
    public int flush() {
        outbox.lanes.commitAll();
        int work = 0;
        for (int i = 0; i < open.size(); i++) {
            work += open.get(i).channel.doWork();
        }
        return work;
    }

    /** Whether the polling thread has something to do for what was written. */
    public boolean needsPolling() {
        for (int i = 0; i < open.size(); i++) {
            if (open.get(i).channel.session().hasUnsent() || open.get(i).closeReason() != null) {
                return true;
            }
        }
        return false;
    }

    public void tick(long nowNs, long elapsedNs) {
        open.forEach(connection -> connection.channel.tick(nowNs));
        for (BrokerConnection connection : List.copyOf(open)) {
            if (connection.closeReason() != null && !connection.equals(present)) {
                close(connection);
            }
        }
        if (move != null) {
            move.tick(elapsedNs);
        }
        // A client that has sent nothing has no reason to keep asking.
        if (present != null && (outbox.lastTicket() > 0 || !meshWait.isOver())) {
            awaitMesh(present, elapsedNs);
        }
    }

    public void doWork(long nowNs) {
        BrokerConnection connection = present;
        if (connection == null) {
            search(Objects.requireNonNull(dialler), nowNs);
        } else if (connection.closeReason() != null) {
            onBreak(connection, connection.closeReason(), nowNs);
        } else if (move != null) {
            advance(connection, move, nowNs);
        } else if (connection.isSilent() || standIn != null) {
            lookForStandIn(connection, nowNs);
        } else if (connection.saidGoodbye) {
            sayGoodbye(connection);
        } else if (meshWait.isOver() && (dialler != null || connection.mustBeLeft())) {
            lookAround(connection, nowNs);
        }
    }

    public void close() {
        if (meters != null) {
            meters.onConnection(ConnectionEvent.Type.DISCONNECTED);
        }
        outbox.lanes.closeAll();
        services.lanes().closeAll();
        List.copyOf(open).forEach(this::close);
        present = null;
        move = null;
        dial(null);
        endStandIn();
    }

    private void connect(BrokerConnection connection) {
        open.add(connection);
        outbox.sequencer.onConnected(connection, subscriptions.countAnnounced());
        adopt(connection, ConnectionEvent.Type.CONNECTED, "Connected to");
        subscriptions.onConnected(connection.control);
    }

    private void search(Dialler searching, long nowNs) {
        BrokerConnection connection = searching.poll(nowNs);
        if (connection != null) {
            connect(connection);
        } else if (searching.purpose() == Dialler.Purpose.CONNECT) {
            if (searching.hasFailed()) {
                listener.end(new WeftException(Reason.CANNOT_CONNECT, searching.failures()));
            }
        } else if (!hasAnnounced) {
            if (searching.hasFailed()) {
                hasAnnounced = true;
                breakDetail = "There is no broker yet.";
                events.add(new ConnectionEvent(
                        ConnectionEvent.Type.DISCONNECTED,
                        urls.get(0).toString(),
                        "",
                        breakDetail + " " + searching.failures()));
            }
        } else if (nowNs - brokenNs >= loop.options.reconnectLimit().toNanos()) {
            listener.end(new WeftException(Reason.DISCONNECTED, breakDetail + " " + searching.failures()));
        }
    }

    /** A silent broker is left only for one that answers, since a session that outlasts a pause loses nothing. */
    private void lookForStandIn(BrokerConnection connection, long nowNs) {
        if (!connection.isSilent()) {
            endStandIn();
            return;
        }
        if (standIn == null) {
            standIn = new Dialler(this, urls, Dialler.Purpose.RECONNECT, null);
        }
        BrokerConnection found = standIn.poll(nowNs);
        if (found == null) {
            return;
        }
        // A broker that wakes answers on both links, and may take the new one first.
        if (found.broker().incarnation() == connection.broker().incarnation() && ++timesFoundAgain < 3) {
            found.close();
            return;
        }
        onBreak(connection, "It was silent, because it had died, or was paused or cut off.", nowNs);
        connect(found);
    }

    private void endStandIn() {
        if (standIn != null) {
            standIn.close();
            standIn = null;
            timesFoundAgain = 0;
        }
    }

    private void lookAround(BrokerConnection connection, long nowNs) {
        Dialler.Purpose need = connection.askedToLeave ? Dialler.Purpose.LEAVE : Dialler.Purpose.RENEW;
        if (connection.mustBeLeft() && (dialler == null || dialler.purpose() != need)) {
            dial(new Dialler(this, urls, need, connection));
        }
        Dialler searching = Objects.requireNonNull(dialler);
        BrokerConnection found = searching.poll(nowNs);
        if (found != null && (connection.mustBeLeft() || services.inbox().isHalfEmpty())) {
            open.add(found);
            move = new Move(services, random.nextLong() | 1, connection, found);
        } else if (found != null) {
            found.close();
        } else if (connection.askedToLeave && !saidItStays && searching.hasFailedTwice()) {
            saidItStays = true;
            connection.control.leave();
        }
    }

    private void advance(BrokerConnection connection, Move moving, long nowNs) {
        switch (moving.poll()) {
            case PENDING -> {}
            case DONE -> {
                move = null;
                outbox.sequencer.onMoved(moving.to, moving.settledNs());
                adopt(moving.to, ConnectionEvent.Type.MOVED, "Moved to");
                subscriptions.onMoved(connection.control, moving.to.control);
                services.requests().onMoved(moving.to.control);
                services.responses().onMoved(moving.to.control);
                connection.control.goodbye(true);
                moving.to.open();
            }
            case CALLED_OFF -> {
                move = null;
                close(moving.to);
                outbox.resume(connection);
                loop.wake();
            }
            case BROKEN -> onBreak(connection, "A move to another broker failed halfway.", nowNs);
        }
    }

    /** It answers once what publishers were told is on its way has been confirmed. The broker then closes the link. */
    private void sayGoodbye(BrokerConnection connection) {
        if (!isLeaving) {
            isLeaving = true;
            outbox.pause();
            subscriptions.onGoodbye();
            meshWait.refresh(connection);
        }
        if (!saidGoodbye && outbox.flushes.isAllSynced()) {
            saidGoodbye = true;
            outbox.sequencer.onHandedOver();
            connection.control.goodbye(true);
        }
    }

    private void adopt(BrokerConnection connection, ConnectionEvent.Type type, String verb) {
        present = connection;
        connection.onAdopted();

        saidItStays = false;
        isLeaving = false;
        saidGoodbye = false;
        dial(connection.rank == 0 ? null : new Dialler(this, urls, Dialler.Purpose.GO_HOME, connection));
        if (meshWait.isOver()) {
            outbox.resume(connection);
        }
        awaitMesh(connection, 0);
        listener.onConnected(connection.broker());
        announce(
                type,
                connection,
                verb + " broker " + Text.quoted(connection.broker().name()) + " at " + connection.url + ".");
    }

    private void awaitMesh(BrokerConnection connection, long elapsedNs) {
        meshWait.poll(connection, elapsedNs, () -> {
            if (!isLeaving) {
                outbox.resume(connection);
            }
        });
    }

    private void onBreak(BrokerConnection connection, String how, long nowNs) {
        close();
        meshWait.onBreak(isLeaving);
        brokenNs = nowNs;
        breakDetail = "Lost the broker. " + (how.endsWith(".") ? how : how + ".");
        announce(ConnectionEvent.Type.DISCONNECTED, connection, breakDetail);
        if (loop.options.reconnectLimit().isZero()) {
            listener.end(new WeftException(Reason.DISCONNECTED, breakDetail + " Connect again once it is reachable."));
            return;
        }
        dial(new Dialler(this, urls, Dialler.Purpose.RECONNECT, null));
        outbox.pause();
        services.responses().cancelAll();
        services.requests().onBreak(breakDetail);
        outbox.onBreak(
                new WeftException(
                        Reason.DISCONNECTED,
                        breakDetail
                                + " It had not confirmed the last messages, and the client has no copy of some; publish them again if that is safe."));
        subscriptions.onBreak(breakDetail + " Messages may be missing.");
        loop.wake();
    }

    private void announce(ConnectionEvent.Type type, BrokerConnection connection, String detail) {
        hasAnnounced = true;
        if (meters != null) {
            meters.onConnection(type);
        }
        events.add(new ConnectionEvent(
                type, connection.url.toString(), connection.broker().name(), detail));
    }

    private void dial(@Nullable Dialler next) {
        if (dialler != null) {
            dialler.close();
        }
        dialler = next;
    }

    private void close(BrokerConnection connection) {
        if (open.remove(connection)) {
            connection.close();
        }
    }

    private static List<FabricUrl> parse(String urls) {
        String[] each = urls.split(",", -1);
        if (each.length > MAX_URLS) {
            throw new FabricException("There are " + each.length + " URLs. List " + MAX_URLS + " at most.");
        }
        return Arrays.stream(each).map(FabricUrl::parse).toList();
    }
}
