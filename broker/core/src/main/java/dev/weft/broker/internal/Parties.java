package dev.weft.broker.internal;

import dev.weft.protocol.Connection;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Session;
import dev.weft.protocol.sbe.Role;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Admits clients and peers, runs their sessions, and clears up after those that end. */
final class Parties implements Connection.Greeter {
    static final String ITSELF = "That address leads back to this broker.";

    private static final System.Logger LOG = System.getLogger(Parties.class.getName());

    private final Identity local;
    private final Hub hub;
    private final Mesh mesh;
    private final Subscriptions subscriptions;
    private final List<Party> all = new ArrayList<>();
    private String lastRefusal = "";
    private long lastSessionId;
    private boolean stopping;

    Parties(Identity local, Hub hub, Mesh mesh, Subscriptions subscriptions) {
        this.local = local;
        this.hub = hub;
        this.mesh = mesh;
        this.subscriptions = subscriptions;
    }

    int clients() {
        return all.size() - mesh.size();
    }

    /** Whether any session still has a link. */
    boolean anyConnected() {
        return all.stream().anyMatch(party -> party.session().link() != null);
    }

    @Override
    public @Nullable Session onHello(Connection connection, Identity remote) {
        Peer known = remote.role() == Role.BROKER ? mesh.find(remote) : null;
        if (known != null) {
            return known.session();
        }
        String refusal = refusal(remote);
        if (refusal != null) {
            if (!stopping && !refusal.equals(lastRefusal)) {
                lastRefusal = refusal;
                LOG.log(Level.WARNING, () -> "Refused " + remote.name() + ": " + refusal);
            }
            connection.refuse(refusal);
            return null;
        }
        Party party;
        if (remote.role() == Role.BROKER) {
            var peer = new Peer(remote, ++lastSessionId, connection.link(), hub, subscriptions::reportGap);
            mesh.add(peer);
            party = peer;
        } else {
            party = new Client(remote, ++lastSessionId, connection.link(), hub, subscriptions, mesh);
        }
        all.add(party);
        hub.holds().tell(party);
        return party.session();
    }

    int doWork() {
        int work = 0;
        for (int i = all.size() - 1; i >= 0; i--) {
            Party party = all.get(i);
            work += party.doWork();
            String endReason = party.session().endReason();
            if (endReason != null) {
                all.remove(i);
                mesh.remove(party);
                party.close(endReason);
                work++;
            }
        }
        return work;
    }

    void tick(long nowNs) {
        all.forEach(party -> party.tick(nowNs));
    }

    /** Admits nobody new, and lets the senders run out of allowance. */
    void stopIntake() {
        stopping = true;
        all.forEach(party -> party.channel.inbound().pause());
    }

    /** Each client answers behind its last message, which is still passed on. */
    void askClientsToLeave() {
        all.stream()
                .filter(party -> !party.isPeer())
                .forEach(client -> client.control().goodbye(true));
    }

    /** Cuts off the clients that have not left, and takes leave of the peers. */
    void sayGoodbye() {
        List<Party> stragglers = all.stream().filter(party -> !party.isPeer()).toList();
        stragglers.forEach(client -> client.session().end("It stopped."));
        mesh.sayGoodbye(stragglers.stream().noneMatch(client -> client.hasSentMessages));
    }

    private @Nullable String refusal(Identity remote) {
        if (stopping) {
            return "The broker is stopping. Try again when it is back.";
        }
        if (remote.role() != Role.BROKER) {
            int maxClients = hub.budget().maxClients();
            return clients() < maxClients
                    ? null
                    : "The broker has all the " + maxClients
                            + " clients that it takes. Close one, or raise its max-clients and memory-budget.";
        }
        if (remote.incarnation() == local.incarnation()) {
            return ITSELF;
        }
        if (remote.maxMessageLength() != local.maxMessageLength()) {
            return "The brokers take messages of up to %d and %d bytes. Give both the same max-message."
                    .formatted(local.maxMessageLength(), remote.maxMessageLength());
        }
        return mesh.size() < Budget.MAX_PEERS
                ? null
                : "A broker takes " + Budget.MAX_PEERS + " peers at most. Make the mesh smaller.";
    }
}
