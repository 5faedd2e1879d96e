package dev.weft.broker.internal.client;

import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.routing.Endpoint;
import dev.weft.broker.internal.routing.Router;
import dev.weft.broker.internal.routing.RoutingTable;
import dev.weft.broker.internal.session.SessionEndpoint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Carries out this broker's part of every {@link Move} in the mesh. */
public final class Moves implements Router.Addresses {
    /** A marker that has not come in this time never will: the two brokers had different peers. */
    private static final int MAX_TICKS = 50;

    private final Mesh mesh;
    private final Directory directory;
    private final RoutingTable table;
    private final List<Move> open = new ArrayList<>();

    /** Those that it has made lately. The old or the new broker may count this one as a peer before this one knows it. */
    private final ArrayDeque<Cut> cuts = new ArrayDeque<>();

    private long ticks;

    private record Cut(long moveId, long from, long to, long tick) {
        void mark(Peer peer) {
            if (peer.remote.incarnation() == to || mayBe(peer, from)) {
                peer.sendQueue.fence(() -> peer.control().marker(moveId));
            }
        }
    }

    public Moves(Mesh mesh, Directory directory, RoutingTable table) {
        this.mesh = mesh;
        this.directory = directory;
        this.table = table;
    }

    /** The client is about to leave. It may still think better of it, in which case no cut comes. */
    public void onSettle(Client client, long moveId) {
        onClientLeft(client);
        Move move = obtain(moveId);
        move.from = client;
        client.move = move;
        table.invalidateAll();
    }

    /** From the client, at its new broker. */
    public void onCut(Client client, long moveId, long clientId) {
        long origin = directory.onlyPeerOf(clientId);
        client.move = obtain(moveId);
        client.move.to = client;
        begin(client.move);
        List<Long> peers = client.move.awaited.stream()
                .map(peer -> peer.remote.incarnation())
                .toList();
        mesh.tell(peer -> peer.control().cut(moveId, clientId, origin, mayBe(peer, origin) ? peers : List.of()));
        cut(client, moveId, clientId, origin, List.of());
    }

    /** From the client's new broker, with the one that the client leaves, and for that one the peers that it has asked. */
    public void cut(SessionEndpoint newPlace, long moveId, long clientId, long origin, List<Long> asked) {
        directory.place(clientId, newPlace);
        var cut = new Cut(moveId, origin, newPlace.remote.incarnation(), ticks);
        cuts.add(cut);
        mesh.tell(cut::mark);
        Move move = find(moveId);
        if (move == null) {
            return;
        }
        begin(move);
        move.cutHere = true;
        // A peer that the new broker lacks makes no cut. A newcomer that has sent nothing needs none, and one that is
        // leaving is waited for. The messages of any other would have a hole, so the move fails before they come.
        Predicate<Peer> makesNoCut =
                peer -> newPlace.isPeer() && !peer.equals(newPlace) && !asked.contains(peer.remote.incarnation());
        move.awaited.removeIf(makesNoCut.and(peer -> !peer.hasSentMessages));
        // So would those of a peer that makes its cut for the new broker, while this one cannot hear it.
        if (move.awaited.stream().anyMatch(makesNoCut.and(peer -> !peer.isStopping))
                || move.silent.stream().anyMatch(peer -> asked.contains(peer.remote.incarnation()))) {
            abort(move);
        } else {
            advance(move);
        }
    }

    public void onMarker(Peer peer, long moveId) {
        Move move = find(moveId);
        if (move != null) {
            begin(move);
            move.awaited.remove(peer);
            advance(move);
        }
    }

    /** That is the session that a client is leaving, if messages from this sender still belong there. */
    @Override
    public @Nullable Endpoint find(long clientId, @Nullable Endpoint sender) {
        for (int i = 0; i < open.size(); i++) {
            Move move = open.get(i);
            if (move.from != null && move.from.id() == clientId && !move.isPastCut(sender)) {
                return move.from;
            }
        }
        Endpoint place = directory.find(clientId);
        return place == null ? directory.residentOf(clientId) : place;
    }

    /** Is called once the peer has been told what it has missed, which must come ahead of a marker. */
    public void onPeerJoined(Peer peer) {
        cuts.forEach(cut -> cut.mark(peer));
    }

    public void onPeerLeft(Peer peer) {
        for (Move move : List.copyOf(open)) {
            if (move.awaited.remove(peer)) {
                advance(move);
            }
        }
    }

    public void onClientLeft(Client client) {
        Move move = client.move;
        if (move != null) {
            client.move = null;
            move.from = client.equals(move.from) ? null : move.from;
            move.to = client.equals(move.to) ? null : move.to;
            if (move.from == null && move.to == null) {
                open.remove(move);
            }
        }
    }

    public void tick() {
        ticks++;
        while (!cuts.isEmpty() && ticks - cuts.element().tick > MAX_TICKS) {
            cuts.remove();
        }
        for (int i = open.size() - 1; i >= 0; i--) {
            if (open.get(i).begun && ++open.get(i).ticks > MAX_TICKS) {
                abort(open.get(i));
            }
        }
    }

    private static boolean mayBe(Peer peer, long origin) {
        return origin == 0 || peer.remote.incarnation() == origin;
    }

    private void begin(Move move) {
        if (!move.begun) {
            move.begun = true;
            mesh.tell(peer -> {
                if (peer.session().wasOpened() && peer.session().endReason() == null) {
                    (peer.isLive() ? move.awaited : move.silent).add(peer);
                }
            });
        }
    }

    private void advance(Move move) {
        table.invalidateAll();
        if (move.cutHere && move.awaited.isEmpty()) {
            open.remove(move);
            if (move.from != null) {
                move.from.onMovedAway(move.id);
            }
            if (move.to != null) {
                move.to.onMovedHere(move.id);
            }
        }
    }

    private void abort(Move move) {
        open.remove(move);
        for (Client client : Arrays.asList(move.from, move.to)) {
            if (client != null) {
                client.session().end("The mesh changed while the client moved.");
            }
        }
    }

    private @Nullable Move find(long moveId) {
        return open.stream().filter(move -> move.id == moveId).findFirst().orElse(null);
    }

    private Move obtain(long moveId) {
        Move move = find(moveId);
        if (move == null) {
            move = new Move(moveId);
            open.add(move);
        }
        return move;
    }
}
