package dev.weft.broker.internal;

import java.util.concurrent.TimeUnit;

/** The steps by which a broker stops in good order. Each ends when its work is done, or at its time limit. */
final class Shutdown {
    private final Hub hub;
    private final Parties parties;
    private final long incarnation;
    private Step step = Step.AWAITING_PEERS;
    private long stepEndNs;

    private boolean settled;

    private enum Step {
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

    Shutdown(Hub hub, Parties parties, long incarnation) {
        this.incarnation = incarnation;
        this.hub = hub;
        this.parties = parties;
        enter(Step.AWAITING_PEERS, hub.clock.nanoTime());
        doWork(hub.clock.nanoTime());
    }

    boolean isDone() {
        return step == Step.DONE;
    }

    /** Returns the amount of work. */
    int doWork(long nowNs) {
        boolean overdue = nowNs - stepEndNs >= 0;
        if (step == Step.AWAITING_PEERS && (overdue || !keepsForSilentPeer())) {
            hub.isStopping = true;
            hub.lanes.stop();
            hub.mesh.tell(peer -> peer.control().leave());
            parties.askClientsToMove();
            return enter(Step.MOVING, nowNs);
        }
        if (step == Step.MOVING && (overdue || !parties.anyClientMayMove())) {
            parties.stopIntake();
            hub.groups.evacuate();
            return enter(Step.DRAINING, nowNs);
        }
        if (step == Step.DRAINING && (overdue || isEmpty())) {
            parties.askClientsToLeave();
            return enter(Step.CLIENTS_LEAVING, nowNs);
        }
        if (step == Step.CLIENTS_LEAVING && parties.clients() == 0) {
            // Peers may have sent messages for groups before they heard that the members here have gone.
            hub.mesh.barrier(() -> settled = true);
            return enter(Step.SETTLING, nowNs);
        }
        if (step == Step.CLIENTS_LEAVING && overdue) {
            parties.cutOffClients();
            return 1;
        }
        if (step == Step.SETTLING && (overdue || (settled && isEmpty()))) {
            hub.groups.abandonAll();
            if (!hub.sightings.owes()) {
                hub.mesh.tell(peer -> peer.recovery().discharged(incarnation));
            }
            hub.mesh.tell(Peer::sayGoodbye);
            return enter(Step.PEERS_LEAVING, nowNs);
        }
        if (step == Step.PEERS_LEAVING && (overdue || !parties.anyConnected())) {
            return enter(Step.DONE, nowNs);
        }
        return 0;
    }

    private boolean keepsForSilentPeer() {
        for (int i = 0; i < hub.mesh.size(); i++) {
            if (hub.mesh.peer(i).isSilent() && hub.mesh.peer(i).receipts.lacksMessages()) {
                return true;
            }
        }
        return false;
    }

    private boolean isEmpty() {
        return hub.backlog.outlets().stream().allMatch(outlet -> outlet.party.isSilent()) && hub.groups.areEmpty();
    }

    private int enter(Step next, long nowNs) {
        step = next;
        stepEndNs = nowNs + TimeUnit.SECONDS.toNanos(next.limitSeconds);
        return 1;
    }
}
