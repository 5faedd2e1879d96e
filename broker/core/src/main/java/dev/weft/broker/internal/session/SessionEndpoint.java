package dev.weft.broker.internal.session;

import dev.weft.broker.DropReason;
import dev.weft.broker.internal.flow.Holds;
import dev.weft.broker.internal.flow.PublisherCredit;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.routing.Endpoint;
import dev.weft.broker.internal.routing.Ingress;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Link;
import dev.weft.protocol.Channel;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.RecordHandler;
import dev.weft.protocol.RecoveryWriter;
import dev.weft.protocol.Session;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Role;
import java.util.ArrayDeque;

/** The broker's end of a session, with a client or with a peer. Either kind sends messages, and can be held. */
public abstract class SessionEndpoint implements Endpoint, RecordHandler {
    public final Identity remote;
    public final Channel channel;
    public final Intake intake;
    public final long localIncarnation;

    /** To a peer, for all messages; to a client, for those of its calls. */
    public final SendQueue sendQueue;

    public boolean hasSentMessages;
    public long messagesIn;
    public long messagesOut;

    final SendQueues queues;

    /** Of the holds that its queues place. */
    final Holds.Holder holder;

    /** In all its queues. */
    long waitingMessages;

    private final Ingress ingress;
    private final boolean speaksVersion1;

    /** Its queues that have messages and credit. They take turns. */
    private final ArrayDeque<SendQueue> scheduled = new ArrayDeque<>(1);

    private Link link;
    private Counters.Traffic traffic;
    private long roundTripsReported;
    private long failoversReported;

    private final class Credit extends PublisherCredit {
        Credit(boolean isPeer) {
            super(remote.name(), isPeer, intake);
        }

        @Override
        protected void hold(long holdId, int permit, byte[] pattern) {
            control().hold(holdId, permit, pattern);
        }

        @Override
        protected void release(long holdId) {
            control().release(holdId);
        }

        @Override
        protected void slowStart(boolean on) {
            if (!speaksVersion1) {
                control().slowStart(on);
            }
        }

        @Override
        protected boolean lastSentTo(byte[] pattern) {
            return ingress.lastSentTo(pattern);
        }
    }

    @SuppressWarnings("this-escape") // its parts only keep it for later
    protected SessionEndpoint(Handshake handshake, SubjectRules maySendTo, SendQueues queues) {
        this.queues = queues;
        remote = handshake.remote();
        boolean isPeer = remote.role() == Role.BROKER;
        speaksVersion1 = handshake.version() == Wire.OLDEST_VERSION;
        intake = isPeer ? queues.budget.fromPeers() : queues.budget.fromClients();
        ingress = new Ingress(handshake.sessionId(), isPeer, maySendTo, intake, new Credit(isPeer));
        holder = new Holds.Holder(isPeer ? "link" : "subscriber", remote.name());
        localIncarnation = handshake.local().incarnation();
        link = handshake.link();
        traffic = queues.counters.traffic(link.capabilities().scheme());
        channel = new Channel(
                handshake.sessionId(), isPeer ? Session.Type.PEER : Session.Type.CLIENT, intake, queues.clock, this);
        sendQueue = new SendQueue(this, 0, Long.MAX_VALUE);
    }

    public final boolean isPeer() {
        return ingress.isPeer;
    }

    public final boolean speaksVersion1() {
        return speaksVersion1;
    }

    public final Session session() {
        return channel.session();
    }

    public final ControlWriter control() {
        return channel.control();
    }

    public final RecoveryWriter recovery() {
        return channel.recovery();
    }

    /** Whether it has passed the silence limit, and is waited for. */
    public abstract boolean isSilent();

    /** The link in use, or the last one that was. */
    public final Link link() {
        return link;
    }

    public final Counters.Traffic traffic() {
        return traffic;
    }

    @Override
    public final Ingress ingress() {
        return ingress;
    }

    @Override
    public final String fabric() {
        return traffic.fabric();
    }

    @Override
    public final boolean tryDeliver(MessageView message, String fabric) {
        return sendQueue.trySend(message, fabric);
    }

    @Override
    public final void deliver(QueuedMessage message) {
        sendQueue.enqueue(message, null);
    }

    @Override
    public final void cutOff(String reason) {
        session().cutOff(reason);
    }

    /** Tells it of the holds that are new to it. */
    public final void tellHolds() {
        queues.holds.tell(ingress.credit);
    }

    /** Moves what waits in its queues to the session, as far as that has room. Returns the amount of work. */
    public final int drainQueues() {
        int work = 0;
        for (int left = scheduled.size(); left > 0; left--) {
            SendQueue queue = scheduled.element();
            int done = queue.drain();
            if (done == 0 && queue.needsTurn() && !channel.outbound().hasRoom()) {
                break;
            }
            work += done;
            scheduled.remove();
            queue.isScheduled = false;
            schedule(queue);
        }
        return work;
    }

    public int doWork() {
        Link current = session().link();
        if (current != null && !current.equals(link)) {
            link = current;
            traffic = queues.counters.traffic(current.capabilities().scheme());
        }
        return channel.doWork();
    }

    /** Whether it needs the next cycle even if its session has no news. */
    public boolean isBusy() {
        return !scheduled.isEmpty() || channel.isBusy();
    }

    /** Whether it could do without ticks. */
    public boolean isIdle() {
        return waitingMessages == 0 && !isBusy();
    }

    /** Whether its session may become dormant, if there are enough of its kind for that. */
    public boolean mayDoze() {
        return isIdle() && link.capabilities().reach() == Capabilities.Reach.ROUTED;
    }

    public void tick(long nowNs, long elapsedNs, boolean memoryExhausted) {
        Session session = session();
        channel.tick(nowNs);
        queues.counters.countFailovers(session.failovers() - failoversReported);
        failoversReported = session.failovers();
        if (session.roundTrips() != roundTripsReported) {
            roundTripsReported = session.roundTrips();
            queues.latencies.onRoundTrip(traffic.fabric(), session.roundTripNs());
        }
    }

    /** Frees all that it held once its session has ended, and returns true; or else some of that, and is called again. */
    public boolean close(String reason) {
        queues.counters.countDropped(DropReason.UNFINISHED, channel.inbound().close());
        queues.holds.forget(ingress.credit);
        onEnded(reason);
        assert waitingMessages == 0 : "messages still wait for an ended session";
        return true;
    }

    protected abstract void onEnded(String reason);

    /** A message has to wait in one of its queues. */
    protected void onQueued(QueuedMessage message) {}

    protected final void count(MessageView message) {
        hasSentMessages = true;
        messagesIn += message.count();
        traffic.in().count(message.count(), message.totalBytes());
    }

    final void schedule(SendQueue queue) {
        if (!queue.isScheduled && queue.needsTurn()) {
            queue.isScheduled = true;
            scheduled.add(queue);
            session().wake();
        }
    }
}
