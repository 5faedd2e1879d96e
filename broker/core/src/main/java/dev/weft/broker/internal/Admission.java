package dev.weft.broker.internal;

import dev.weft.broker.internal.access.AccessControl;
import dev.weft.broker.internal.access.ClientAccess;
import dev.weft.broker.internal.access.Rights;
import dev.weft.broker.internal.endpoint.ClientEndpoint;
import dev.weft.broker.internal.endpoint.GatewayClient;
import dev.weft.broker.internal.endpoint.PeerEndpoint;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.session.Handshake;
import dev.weft.broker.internal.session.SessionEndpoint;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.fabric.Certified;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.protocol.Connection;
import dev.weft.protocol.Identity;
import dev.weft.protocol.MessageBuilder;
import dev.weft.protocol.Session;
import dev.weft.protocol.Wire;
import dev.weft.protocol.gateway.GatewayLink;
import dev.weft.protocol.sbe.Role;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Decides about each client and peer that says hello. */
final class Admission implements Connection.Greeter {

    private static final System.Logger LOG = Loggers.of(Admission.class);
    private static final long TLS_WARNING_INTERVAL_NS = TimeUnit.SECONDS.toNanos(10);

    private final Identity local;
    private final int maxClients;
    private final Sessions sessions;
    private final AccessControl accessControl;
    private final Counters counters;
    private final ClientEndpoint.Services forClients;
    private final PeerEndpoint.Services forPeers;
    private final Mesh mesh;
    private final MessageBuilder builder = new MessageBuilder();
    private String lastRefusal = "";
    private long lastSessionId;
    private long tlsWarningDueNs;

    Admission(
            Identity local,
            int maxClients,
            Sessions sessions,
            AccessControl accessControl,
            Counters counters,
            ClientEndpoint.Services forClients,
            PeerEndpoint.Services forPeers) {
        this.local = local;
        this.maxClients = maxClients;
        this.sessions = sessions;
        this.accessControl = accessControl;
        this.counters = counters;
        this.forClients = forClients;
        this.forPeers = forPeers;
        mesh = forPeers.mesh();
        tlsWarningDueNs = forPeers.clock().nanoTime();
    }

    @Override
    public @Nullable Session onHello(Connection connection, Identity remote) {
        Certified certified = connection.link().certified();
        if (remote.role() == Role.BROKER && certified != null && !certified.broker()) {
            counters.countEvent(connection.link(), Event.TLS_ROLE);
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
        SessionEndpoint endpoint;
        if (remote.role() == Role.BROKER) {
            endpoint = new PeerEndpoint(handshake(connection, remote), forPeers);
        } else {
            ClientAccess access = admit(connection, remote);
            if (access == null) {
                return null;
            }

            var client = new ClientEndpoint(handshake(connection, remote), access, forClients);
            if (connection.link() instanceof GatewayLink gateway) {
                gateway.onAdmitted(new GatewayClient(client, forClients, builder));
            }
            endpoint = client;
        }
        sessions.add(endpoint);
        endpoint.tellHolds();
        return endpoint.session();
    }

    /** Anyone can cause this, from a new port each time, so it is logged by the clock. */
    @Override
    public void onUnexpectedTls(Connection connection, String reason) {
        counters.countEvent(connection.link(), Event.TLS_MISMATCH);
        long nowNs = forPeers.clock().nanoTime();
        if (nowNs - tlsWarningDueNs >= 0) {
            tlsWarningDueNs = nowNs + TLS_WARNING_INTERVAL_NS;
            LOG.log(Level.WARNING, () -> Text.printable("Closed a link: " + reason));
        }
    }

    /** With assertions on, as in a test, it stops the broker. */
    @Override
    public void onInternalError(RuntimeException error) {
        counters.countInternalError();
        LOG.log(Level.ERROR, "Internal error: a frame has brought out a bug in this broker. Please report it.", error);
        assert false : error;
    }

    private Handshake handshake(Connection connection, Identity remote) {
        return new Handshake(local, remote, ++lastSessionId, connection.link(), connection.version());
    }

    private @Nullable ClientAccess admit(Connection connection, Identity remote) {
        AccessControl.Visitor visitor = accessControl.identify(connection.link());
        Rights rights = accessControl.rightsOf(visitor);
        if (rights == null) {
            if (connection.link() instanceof GatewayLink gateway) {
                gateway.onDenied();
            }
            connection.refuse(accessControl.denyConnecting(remote.name(), visitor));
            return null;
        }
        return new ClientAccess(remote.name(), visitor, rights, accessControl);
    }

    private void refuse(Connection connection, Identity remote, String refusal) {
        boolean stopping = forClients.readiness().isStopping();
        boolean isItself = remote.incarnation() == local.incarnation();
        boolean isStranger = remote.role() == Role.BROKER && !remote.mesh().equals(local.mesh());
        if (!stopping && !isItself && !refusal.equals(lastRefusal)) {
            lastRefusal = refusal;
            LOG.log(isStranger ? Level.INFO : Level.WARNING, () -> "Refused " + remote.name() + ": " + refusal);
        }
        if (!stopping && connection.link() instanceof GatewayLink gateway) {
            gateway.onFull();
        }
        if (remote.role() == Role.BROKER && !stopping && !isItself) {
            connection.reject(refusal);
        } else {
            connection.refuse(refusal);
        }
    }

    private @Nullable String refusal(Identity remote, int version) {
        if (forClients.readiness().isStopping()) {
            return "The broker is stopping. Try again when it is back.";
        }
        if (remote.role() != Role.BROKER) {
            if (remote.role() == Role.CLIENT && forClients.directory().find(remote.incarnation()) != null) {
                return "Another client has this id. Draw a new one for each session.";
            }
            return sessions.clientCount() < maxClients
                    ? null
                    : "The broker has all the " + maxClients
                            + " clients that it takes. Close one, or raise its max-clients.";
        }
        if (remote.incarnation() == local.incarnation()) {
            return "That address leads back to this broker.";
        }
        if (!remote.mesh().equals(local.mesh())) {
            return "The brokers are in different meshes, " + Text.quoted(local.mesh()) + " and "
                    + Text.quoted(remote.mesh()) + ". To join them, give both the same mesh.";
        }
        if (version < Wire.NEWEST_VERSION) {
            return "One broker is of an earlier release, and cannot be a peer of the other. Upgrade all brokers together.";
        }
        if (remote.maxMessageLength() != local.maxMessageLength()) {
            return "The brokers take messages of up to %d and %d bytes. Give both the same max-message."
                    .formatted(local.maxMessageLength(), remote.maxMessageLength());
        }
        return mesh.makeRoom() ? null : "A broker takes " + Wire.MAX_PEERS + " peers at most. Make the mesh smaller.";
    }
}
