package dev.weft.broker.internal;

import dev.weft.broker.internal.discovery.Readiness;
import dev.weft.broker.internal.endpoint.ClientEndpoint;
import dev.weft.broker.internal.group.Groups;
import dev.weft.broker.internal.lane.Lanes;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.recovery.LostBrokers;
import dev.weft.broker.internal.session.SendQueues;
import java.util.concurrent.TimeUnit;

/** The steps by which a broker stops in good order. Each ends when its work is done, or at its time limit. */
final class Shutdown {
    private final Mesh mesh;
    private final Groups groups;
    private final Lanes lanes;
    private final LostBrokers lostBrokers;
    private final Readiness readiness;
    private final SendQueues queues;
    private final Sessions sessions;
    private final long incarnation;
    private Step step = Step.SERVING;
    private long stepEndNs;

    private boolean settled;

    private enum Step {
        SERVING(0),
        /** For a silent peer that it keeps messages for. With the rest, this fits the 30 s that Kubernetes gives by default. */
        AWAITING_PEERS(8),

        /** A client may take 10 s to connect elsewhere. Its first TLS handshake does take seconds on a busy host. */
        MOVING(15),
        DRAINING(2),
        CLIENTS_LEAVING(1),
        SETTLING(2),
        PEERS_LEAVING(1),
        DONE(0);

        private final int limitSeconds;

        Step(int limitSeconds) {
            this.limitSeconds = limitSeconds;
        }
    }

    Shutdown(
            Sessions sessions,
            Mesh mesh,
            Groups groups,
            Lanes lanes,
            LostBrokers lostBrokers,
            Readiness readiness,
            SendQueues queues,
            long incarnation) {
        this.sessions = sessions;
        this.mesh = mesh;
        this.groups = groups;
        this.lanes = lanes;
        this.lostBrokers = lostBrokers;
        this.readiness = readiness;
        this.queues = queues;
        this.incarnation = incarnation;
    }

    void begin(long nowNs) {
        if (step == Step.SERVING) {
            enter(Step.AWAITING_PEERS, nowNs);
            doWork(nowNs);
        }
    }

    boolean hasBegun() {
        return step != Step.SERVING;
    }

    boolean isDone() {
        return step == Step.DONE;
    }

    /** Returns the amount of work. */
    int doWork(long nowNs) {
        boolean overdue = nowNs - stepEndNs >= 0;
        if (step == Step.AWAITING_PEERS && (overdue || !keepsForSilentPeer())) {
            readiness.onStopping();
            lanes.stop();
            mesh.tell(peer -> peer.control().leave());
            // Clients are asked to move only if there is a broker that they could move to.
            sessions.clients()
                    .forEach(
                            mesh.countLive() == 0
                                    ? ClientEndpoint::onLeave
                                    : client -> client.control().leave());
            return enter(Step.MOVING, nowNs);
        }
        if (step == Step.MOVING && (overdue || sessions.clients().stream().allMatch(client -> client.stays))) {
            sessions.clients().forEach(client -> client.channel.inbound().pause());
            groups.evacuate();
            return enter(Step.DRAINING, nowNs);
        }
        if (step == Step.DRAINING && (overdue || isEmpty())) {
            // Each answers behind its last message, which is still passed on.
            sessions.clients().forEach(client -> client.control().goodbye(true));
            return enter(Step.CLIENTS_LEAVING, nowNs);
        }
        if (step == Step.CLIENTS_LEAVING && sessions.clientCount() == 0) {
            // Peers may have sent messages for groups before they heard that the members here have gone.
            mesh.syncs.barrier(() -> settled = true);
            return enter(Step.SETTLING, nowNs);
        }
        if (step == Step.CLIENTS_LEAVING && overdue) {
            sessions.clients().forEach(client -> client.cutOff("It stopped."));
            return 1;
        }
        if (step == Step.SETTLING && (overdue || (settled && isEmpty()))) {
            groups.abandonAll();
            if (!lostBrokers.owes()) {
                mesh.tell(peer -> peer.recovery().discharged(incarnation));
            }
            mesh.tell(Peer::sayGoodbye);
            return enter(Step.PEERS_LEAVING, nowNs);
        }
        if (step == Step.PEERS_LEAVING && (overdue || !sessions.anyConnected())) {
            return enter(Step.DONE, nowNs);
        }
        return 0;
    }

    private boolean keepsForSilentPeer() {
        return mesh.silent().stream().anyMatch(peer -> peer.receipts.lacksMessages());
    }

    private boolean isEmpty() {
        return queues.areEmpty() && groups.areEmpty();
    }

    private int enter(Step next, long nowNs) {
        step = next;
        stepEndNs = nowNs + TimeUnit.SECONDS.toNanos(next.limitSeconds);
        return 1;
    }
}
