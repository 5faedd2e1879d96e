package dev.weft.client.internal;

import dev.weft.client.ConnectionEvent;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps the client with the best broker that there is: connects, reconnects and moves. Every method needs the client's lock. */
final class Roaming {
    private static final int MAX_URLS = 32;

    private final ClientAgent agent;
    private final List<FabricUrl> urls;

    /** Every line that has completed its handshake and is not closed, those that the client is leaving included. */
    private final List<Line> lines = new ArrayList<>();

    private final MeshWait meshWait = new MeshWait();
    private @Nullable Line present;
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

    Roaming(ClientAgent agent) {
        this.agent = agent;
        urls = parse(agent.options.urls());
        boolean waits = agent.options.waitsForBroker();
        if (waits) {
            urls.forEach(agent.fabrics::requireServed);
        }
        brokenNs = agent.clock.nanoTime();
        dialler = new Dialler(agent, urls, waits ? Dialler.Purpose.RECONNECT : Dialler.Purpose.CONNECT, null);
    }

    @Nullable
    Line present() {
        return present;
    }

    /** Sends what has been written to any lane or line, and returns the amount of work. */
    int flush() {
        agent.lanes.commitAll();
        int work = 0;
        for (int i = 0; i < lines.size(); i++) {
            work += lines.get(i).channel.doWork();
        }
        return work;
    }

    /** Whether the polling thread has something to do for what was written. */
    boolean needsPolling() {
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).channel.session().hasUnsent() || lines.get(i).closeReason() != null) {
                return true;
            }
        }
        return false;
    }

    void tick(long nowNs, long elapsedNs) {
        lines.forEach(line -> line.channel.tick(nowNs));
        for (Line line : List.copyOf(lines)) {
            if (line.closeReason() != null && !line.equals(present)) {
                close(line);
            }
        }
        if (move != null) {
            move.tick(elapsedNs);
        }
        // A client that has sent nothing has no reason to keep asking.
        if (present != null && (agent.outbox.lastTicket() > 0 || !meshWait.isOver())) {
            awaitMesh(present, elapsedNs);
        }
    }

    void doWork(long nowNs) {
        Line line = present;
        if (line == null) {
            search(Objects.requireNonNull(dialler), nowNs);
        } else if (line.closeReason() != null) {
            onBreak(line, line.closeReason(), nowNs);
        } else if (move != null) {
            advance(line, move, nowNs);
        } else if (line.isSilent() || standIn != null) {
            lookForStandIn(line, nowNs);
        } else if (line.saidGoodbye) {
            sayGoodbye(line);
        } else if (meshWait.isOver() && (dialler != null || line.askedToLeave)) {
            lookAround(line, nowNs);
        }
    }

    void close() {
        if (agent.meters != null) {
            agent.meters.onConnection(ConnectionEvent.Type.DISCONNECTED);
        }
        agent.lanes.closeAll();
        List.copyOf(lines).forEach(this::close);
        present = null;
        move = null;
        dial(null);
        endStandIn();
    }

    private void connect(Line line) {
        lines.add(line);
        agent.outbox.numbering.onConnected(line, agent.subscriptions.countAnnounced());
        adopt(line, ConnectionEvent.Type.CONNECTED, "Connected to");
        agent.subscriptions.onConnected(line.control);
    }

    private void search(Dialler searching, long nowNs) {
        Line line = searching.poll(nowNs);
        if (line != null) {
            connect(line);
        } else if (searching.purpose() == Dialler.Purpose.CONNECT) {
            if (searching.hasFailed()) {
                agent.end(new WeftException(Reason.CANNOT_CONNECT, searching.failures()));
            }
        } else if (!hasAnnounced) {
            if (searching.hasFailed()) {
                hasAnnounced = true;
                breakDetail = "There is no broker yet.";
                agent.events.add(new ConnectionEvent(
                        ConnectionEvent.Type.DISCONNECTED,
                        urls.get(0).toString(),
                        "",
                        breakDetail + " " + searching.failures()));
            }
        } else if (nowNs - brokenNs >= agent.options.reconnectLimit().toNanos()) {
            agent.end(new WeftException(Reason.DISCONNECTED, breakDetail + " " + searching.failures()));
        }
    }

    /** A silent broker is left only for one that answers, since a session that outlasts a pause loses nothing. */
    private void lookForStandIn(Line line, long nowNs) {
        if (!line.isSilent()) {
            endStandIn();
            return;
        }
        if (standIn == null) {
            standIn = new Dialler(agent, urls, Dialler.Purpose.RECONNECT, null);
        }
        Line found = standIn.poll(nowNs);
        if (found == null) {
            return;
        }
        // A broker that wakes answers on both links, and may take the new one first.
        if (found.broker().incarnation() == line.broker().incarnation() && ++timesFoundAgain < 3) {
            found.close();
            return;
        }
        onBreak(line, "It was silent, because it had died, or was paused or cut off.", nowNs);
        connect(found);
    }

    private void endStandIn() {
        if (standIn != null) {
            standIn.close();
            standIn = null;
            timesFoundAgain = 0;
        }
    }

    private void lookAround(Line line, long nowNs) {
        if (line.askedToLeave && (dialler == null || dialler.purpose() != Dialler.Purpose.LEAVE)) {
            dial(new Dialler(agent, urls, Dialler.Purpose.LEAVE, line));
        }
        Dialler searching = Objects.requireNonNull(dialler);
        Line found = searching.poll(nowNs);
        if (found != null && (line.askedToLeave || agent.inbox.isHalfEmpty())) {
            lines.add(found);
            move = new Move(agent, line, found);
        } else if (found != null) {
            found.close();
        } else if (line.askedToLeave && !saidItStays && searching.hasFailed()) {
            saidItStays = true;
            line.control.leave();
        }
    }

    private void advance(Line line, Move moving, long nowNs) {
        switch (moving.poll()) {
            case PENDING -> {}
            case DONE -> {
                move = null;
                agent.outbox.numbering.onHandedOver();
                agent.outbox.numbering.onConnected(moving.to, 0);
                adopt(moving.to, ConnectionEvent.Type.MOVED, "Moved to");
                agent.subscriptions.onMoved(line.control, moving.to.control);
                agent.requests.onMoved(moving.to.control);
                agent.responses.onMoved(moving.to.control);
                line.control.goodbye(true);
                moving.to.open();
            }
            case CALLED_OFF -> {
                move = null;
                close(moving.to);
                agent.outbox.resume(line);
                agent.wake();
            }
            case BROKEN -> onBreak(line, "A move to another broker failed halfway.", nowNs);
        }
    }

    /** It answers once what publishers were told is on its way has been confirmed. The broker then closes the link. */
    private void sayGoodbye(Line line) {
        if (!isLeaving) {
            isLeaving = true;
            agent.outbox.pause();
            agent.subscriptions.onGoodbye();
            meshWait.refresh(line);
        }
        if (!saidGoodbye && agent.outbox.flushes.isAllSynced()) {
            saidGoodbye = true;
            agent.outbox.numbering.onHandedOver();
            line.control.goodbye(true);
        }
    }

    private void adopt(Line line, ConnectionEvent.Type type, String verb) {
        present = line;
        agent.outbox.copies.onConnected(line.captured, agent.outbox.numbering.isInMesh());
        line.tellTraits();

        saidItStays = false;
        isLeaving = false;
        saidGoodbye = false;
        dial(line.rank == 0 ? null : new Dialler(agent, urls, Dialler.Purpose.GO_HOME, line));
        if (meshWait.isOver()) {
            agent.outbox.resume(line);
        }
        awaitMesh(line, 0);
        agent.onConnected(line);
        announce(type, line, verb + " broker " + Text.quoted(line.broker().name()) + " at " + line.url + ".");
    }

    private void awaitMesh(Line line, long elapsedNs) {
        meshWait.poll(line, elapsedNs, () -> {
            if (!isLeaving) {
                agent.outbox.resume(line);
            }
        });
    }

    private void onBreak(Line line, String how, long nowNs) {
        close();
        meshWait.onBreak(isLeaving);
        brokenNs = nowNs;
        breakDetail = "Lost the broker. " + (how.endsWith(".") ? how : how + ".");
        announce(ConnectionEvent.Type.DISCONNECTED, line, breakDetail);
        if (agent.options.reconnectLimit().isZero()) {
            agent.end(new WeftException(Reason.DISCONNECTED, breakDetail + " Connect again once it is reachable."));
            return;
        }
        dial(new Dialler(agent, urls, Dialler.Purpose.RECONNECT, null));
        agent.outbox.pause();
        agent.responses.cancelAll();
        agent.requests.onBreak(breakDetail);
        agent.outbox.onBreak(
                new WeftException(
                        Reason.DISCONNECTED,
                        breakDetail
                                + " It had not confirmed the last messages, and the client has no copy of some; publish them again if that is safe."));
        agent.subscriptions.onBreak(breakDetail + " Messages may be missing.");
        agent.wake();
    }

    private void announce(ConnectionEvent.Type type, Line line, String detail) {
        hasAnnounced = true;
        if (agent.meters != null) {
            agent.meters.onConnection(type);
        }
        agent.events.add(
                new ConnectionEvent(type, line.url.toString(), line.broker().name(), detail));
    }

    private void dial(@Nullable Dialler next) {
        if (dialler != null) {
            dialler.close();
        }
        dialler = next;
    }

    private void close(Line line) {
        if (lines.remove(line)) {
            line.close();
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
