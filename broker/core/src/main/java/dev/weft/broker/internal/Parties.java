package dev.weft.broker.internal;

import dev.weft.broker.Denial;
import dev.weft.fabric.Certified;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.protocol.Connection;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Session;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Role;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Admits clients and peers, runs their sessions, and clears up after those that end. */
final class Parties implements Connection.Greeter {
    static final String ITSELF = "That address leads back to this broker.";
    static final String OTHER_MESH = "The brokers are in different meshes";

    private static final System.Logger LOG = Loggers.of(Parties.class);
    private static final long TLS_WARNING_INTERVAL_NS = TimeUnit.SECONDS.toNanos(10);

    private final Identity local;
    private final Hub hub;
    private final Mesh mesh;
    private final Gossip gossip;
    private final List<Party> all = new ArrayList<>();
    private String lastRefusal = "";
    private long lastSessionId;
    private long tlsWarningDueNs;
    private boolean stopping;

    Parties(Identity local, Hub hub, Gossip gossip) {
        this.local = local;
        this.hub = hub;
        mesh = hub.mesh;
        this.gossip = gossip;
        tlsWarningDueNs = hub.clock.nanoTime();
    }

    int clients() {
        return all.size() - mesh.size();
    }

    /** Allocates nothing, since it is asked at every tick. */
    boolean anyAwaitsReport() {
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i) instanceof Client client && client.awaitsReport) {
                return true;
            }
        }
        return false;
    }

    /** Whether any session still has a link. */
    boolean anyConnected() {
        return all.stream().anyMatch(party -> party.session().link() != null);
    }

    @Override
    public @Nullable Session onHello(Connection connection, Identity remote) {
        Certified certified = connection.link().certified();
        if (remote.role() == Role.BROKER && certified != null && !certified.broker()) {
            hub.counters.countEvent(connection.link(), Event.TLS_ROLE);
            refuse(
                    connection,
                    remote,
                    "The certificate " + Text.quoted(certified.name())
                            + " is a client's, and cannot join the mesh. Give that end a broker's certificate.");
            return null;
        }
        Peer known = remote.role() == Role.BROKER ? mesh.find(remote.incarnation()) : null;
        if (known != null) {
            return known.session();
        }
        String refusal = refusal(remote, connection.version());
        if (refusal != null) {
            refuse(connection, remote, refusal);
            return null;
        }
        Party party;
        if (remote.role() == Role.BROKER) {
            var peer = new Peer(local, remote, ++lastSessionId, connection.link(), hub, gossip);
            mesh.add(peer);
            peer.welcome();
            party = peer;
        } else {
            boolean isStore = hub.gate.isStore(remote);
            Guard guard = isStore ? new Guard(Gate.STORE, Gate.STORE, Rights.ALL, hub.gate) : admit(connection, remote);
            if (guard == null) {
                return null;
            }
            Identity shown = isStore ? Identity.ofClient(Role.CLIENT, remote.incarnation(), Gate.STORE) : remote;
            var client = new Client(local, shown, ++lastSessionId, connection, guard, hub);
            hub.directory.add(client);
            party = client;
        }
        all.add(party);
        hub.holds.tell(party);
        return party.session();
    }

    /** Anyone can cause this, from a new port each time, so it is logged by the clock. */
    @Override
    public void onUnexpectedTls(Connection connection, String reason) {
        hub.counters.countEvent(connection.link(), Event.TLS_MISMATCH);
        long nowNs = hub.clock.nanoTime();
        if (nowNs - tlsWarningDueNs >= 0) {
            tlsWarningDueNs = nowNs + TLS_WARNING_INTERVAL_NS;
            LOG.log(Level.WARNING, () -> Text.printable("Closed a link: " + reason));
        }
    }

    /** With assertions on, as in a test, it stops the broker. */
    @Override
    public void onInternalError(RuntimeException error) {
        hub.counters.countInternalError();
        LOG.log(Level.ERROR, "Internal error: a frame has brought out a bug in this broker. Please report it.", error);
        assert false : error;
    }

    int doWork() {
        int work = 0;
        for (int i = all.size() - 1; i >= 0; i--) {
            Party party = all.get(i);
            work += party.doWork();
            String endReason = party.session().endReason();
            if (endReason != null && party instanceof Client client && client.endSomeOfManySubscriptions()) {
                work++;
            } else if (endReason != null) {
                all.remove(i);
                if (party instanceof Peer peer) {
                    mesh.remove(peer);
                }
                party.close(endReason);
                work++;
            }
        }
        return work;
    }

    void tick(long nowNs, long elapsedNs, boolean memoryExhausted) {
        for (Party party : all) {
            party.tick(nowNs);
            if (party instanceof Client client) {
                client.checkReplies(elapsedNs, memoryExhausted);
                client.promoteBusyRoutes();
                client.publishing.tick();
            }
        }
    }

    /** Admits nobody new. Clients are asked to move, if there is a broker that they could move to. */
    void askClientsToMove() {
        stopping = true;
        eachClient()
                .forEach(
                        mesh.liveIncarnations().isEmpty()
                                ? Client::onLeave
                                : client -> client.control().leave());
    }

    boolean anyClientMayMove() {
        return eachClient().anyMatch(client -> !client.stays);
    }

    /** Lets the clients run out of allowance. */
    void stopIntake() {
        eachClient().forEach(client -> client.channel.inbound().pause());
    }

    /** Each client answers behind its last message, which is still passed on. */
    void askClientsToLeave() {
        eachClient().forEach(client -> client.control().goodbye(true));
    }

    /** Cuts off the clients that have not left. */
    void cutOffClients() {
        eachClient().forEach(client -> client.session().cutOff("It stopped."));
    }

    Stream<Client> eachClient() {
        return all.stream().filter(Client.class::isInstance).map(Client.class::cast);
    }

    private @Nullable Guard admit(Connection connection, Identity remote) {
        Gate.Visitor visitor = hub.gate.identify(connection.link());
        Rights rights = visitor.rights();
        if (rights == null) {
            connection.refuse(hub.gate.deny(
                    Denial.CONNECT,
                    remote.name(),
                    visitor.identity(),
                    "connect to this broker. Name that identity in the broker's permissions."));
            return null;
        }
        return new Guard(remote.name(), visitor.identity(), rights, hub.gate);
    }

    private void refuse(Connection connection, Identity remote, String refusal) {
        if (!stopping && !refusal.equals(lastRefusal)) {
            lastRefusal = refusal;
            LOG.log(
                    refusal.startsWith(OTHER_MESH) || refusal.equals(ITSELF) ? Level.INFO : Level.WARNING,
                    () -> "Refused " + remote.name() + ": " + refusal);
        }
        if (remote.role() == Role.BROKER && !stopping && !refusal.equals(ITSELF)) {
            connection.reject(refusal);
        } else {
            connection.refuse(refusal);
        }
    }

    private @Nullable String refusal(Identity remote, int version) {
        if (stopping) {
            return "The broker is stopping. Try again when it is back.";
        }
        if (remote.role() != Role.BROKER) {
            if (remote.role() == Role.CLIENT && hub.directory.find(remote.incarnation()) != null) {
                return "Another client has this id. Draw a new one for each session.";
            }
            int maxClients = hub.budget.maxClients();
            return clients() < maxClients
                    ? null
                    : "The broker has all the " + maxClients
                            + " clients that it takes. Close one, or raise its max-clients and memory-budget.";
        }
        if (remote.incarnation() == local.incarnation()) {
            return ITSELF;
        }
        if (!remote.mesh().equals(local.mesh())) {
            return OTHER_MESH + ", " + Text.quoted(local.mesh()) + " and " + Text.quoted(remote.mesh())
                    + ". To join them, give both the same mesh.";
        }
        if (version < Wire.NEWEST_VERSION) {
            return "One broker is of an earlier release, and cannot be a peer of the other. Upgrade all brokers together.";
        }
        if (remote.maxMessageLength() != local.maxMessageLength()) {
            return "The brokers take messages of up to %d and %d bytes. Give both the same max-message."
                    .formatted(local.maxMessageLength(), remote.maxMessageLength());
        }
        return mesh.makeRoom() ? null : "A broker takes " + Budget.MAX_PEERS + " peers at most. Make the mesh smaller.";
    }
}
