package dev.weft.broker.internal.recovery;

import dev.weft.broker.internal.client.Client;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.fabric.Capabilities;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Resume;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * One client as a publisher: who it is across sessions, and the confirmation of what it has sent.
 *
 * <p>A sync is answered once every live peer that was sent the client's messages has them. A checkpoint is confirmed too, once that also
 * holds for the jobs that waited here for members elsewhere. One round of receipts is under way at a time, for all that was asked before it.
 */
public final class Confirmations {
    /** Reached only by a client that keeps asking while nothing can be confirmed. */
    private static final int MAX_OPEN_SYNCS = 200_000;

    private static final int MAX_SIGHTINGS = 16;

    private final Client client;
    private final Publishers publishers;
    private long[] tokens = new long[4];
    private int openSyncs;
    private @Nullable TrackedPublisher publisher;
    private boolean isNumbered;

    private boolean isStreaming;
    private boolean hasUnstored;
    private int lostBrokers;

    // The round that is under way, if it has a serial.
    private long roundSerial;
    private final BitSet roundPeers = new BitSet(0);
    private int roundSyncs;
    private long roundConfirms;

    // Tokens of checkpoints. The jobs of the candidate are those ahead of its serial.
    private long latest;
    private long candidate;
    private long candidateSerial;
    private long dispatched;
    private long confirmed;

    public Confirmations(Client client, Publishers publishers) {
        this.client = client;
        this.publishers = publishers;
    }

    /** Whether a message has this client's id, and a number only if the client has said how it numbers. */
    public boolean isOwn(MessageView message, boolean isReserved) {
        if (message.kind() != Kind.PUBLISH || MessageNumber.number(message.callId()) == 0) {
            return message.publisherId() == client.id()
                    && (!isNumbered || message.kind() != Kind.PUBLISH || isReserved);
        }
        return isNumbered
                && publisher != null
                && message.publisherId() == publisher.id
                && MessageNumber.epochsBefore(message.callId(), publisher.epoch()) == 0
                && (message.callId() & MessageNumber.CLAIMED) == 0;
    }

    /** For a client that has no checkpoints to say so. */
    public void onCopiesStored() {
        hasUnstored = false;
    }

    /** It has just sent something that is published. */
    public Publisher onPublished(long callId) {
        hasUnstored |= (callId & MessageNumber.STORED) != 0;

        client.hasPublished = true;
        isStreaming = true;
        if (publisher == null) {
            publisher = publishers.placed(client, MessageNumber.publisherOf(client.id(), 0));
        }
        return publisher;
    }

    public void onResume(Resume resume) {
        if (publisher != null) {
            throw new ProtocolException("a Resume record is out of place");
        }
        TrackedPublisher resumed = publishers.onResume(client, MessageNumber.publisherId(resume.publisher()), resume);
        if (resumed == null) {
            client.onSuperseded();
            return;
        }
        publisher = resumed;
        isNumbered = true;
        client.hasPublished = resume.epoch() > 0;
        isStreaming = client.hasPublished;
        if (client.hasPublished) {
            publishers.announce(client, resumed, resume);
        }
    }

    public void onSync(long token) {
        isStreaming = false;
        add(token);
    }

    /** It can give any subscription a gap, so it is taken only from a publisher that could do so by publishing, and only a few times. */
    public void onSighting(long incarnation, long ageNs) {
        if (++lostBrokers > MAX_SIGHTINGS || !isNumbered) {
            throw new ProtocolException("a Sighting record is out of place");
        }
        if (client.hasPublished && !client.access.isRestricted) {
            publishers.lostBrokers.onSighting(incarnation, ageNs, true);
        }
    }

    public void onCheckpoint(long token, long floor, boolean idle) {
        TrackedPublisher own = publisher;
        if (own == null || !isNumbered || token <= latest) {
            throw new ProtocolException("a Checkpoint record is out of place");
        }
        isStreaming &= !idle;
        hasUnstored &= !idle;
        latest = token;
        own.onFloor(floor);
        publishers.mesh.tell(idle ? own.fedPeers : own.unconfirmedPeers, peer -> {
            // It must not pass a Resume.
            if (peer.isLive() && !peer.sendQueue.hasFences()) {
                peer.recovery().floor(own.id, floor);
            }
        });
        add(token);
    }

    /**
     * For a client that has left: returns whether what it sent last must stay unread, because it may have sent that again elsewhere. If it
     * has not, that is a gap.
     */
    public boolean disownUnread() {
        boolean disowns = isNumbered && client.hasPublished && isOnNetwork();
        isStreaming |= disowns;
        return disowns;
    }

    /** Whether it waits for receipts. */
    public boolean isBusy() {
        return roundSerial != 0;
    }

    /** Whether all is confirmed, and its death would be no gap. */
    public boolean isIdle() {
        return confirmed == latest && !isStreaming;
    }

    public boolean isStreaming() {
        return isStreaming;
    }

    /** Returns the amount of work. */
    public int doWork() {
        if (roundSerial == 0 || !publishers.mesh.haveReceived(roundPeers, roundSerial)) {
            return 0;
        }
        endRound();
        beginRound();
        return 1;
    }

    public void tick() {
        if (confirmed < latest) {
            beginRound();
        }
    }

    public void onEnded() {
        TrackedPublisher own = publisher;
        if (own != null) {
            publishers.groups.onUnretained(own);
        }
        if (own == null || !client.equals(own.source)) {
            return;
        }
        // On one host, all that a client has sent can still be read after its death.
        boolean mayHaveLost = client.session().wasCutOff() || isOnNetwork();
        // One that moves goes on elsewhere, but may die before its new broker hears that.
        own.isMoving = client.hasMoved() && client.hasLeftInOrder();
        boolean isLossy = isStreaming && (own.isMoving || (mayHaveLost && !client.hasLeftInOrder()));
        if (!client.hasPublished) {
            publishers.discard(own);
        } else if (hasUnstored || isLossy) {
            long patienceNs = (client.session().wasCutOff() || client.hasLeftInOrder()) && isNumbered
                    ? Math.max(
                            Publishers.RECONNECT_NS,
                            Wire.OUTAGE_LIMIT_NS - client.session().silence().nanos())
                    : Publishers.RECONNECT_NS;
            publishers.await(own, isLossy, hasUnstored, publishers.clock.nanoTime() + patienceNs);
        } else {
            publishers.onLeft(own);
        }
    }

    private boolean isOnNetwork() {
        return client.link().capabilities().reach() != Capabilities.Reach.HOST;
    }

    private void add(long token) {
        if (openSyncs == MAX_OPEN_SYNCS) {
            throw new ProtocolException(MAX_OPEN_SYNCS + " syncs are open");
        }
        if (openSyncs == tokens.length) {
            tokens = Arrays.copyOf(tokens, 2 * openSyncs);
        }
        tokens[openSyncs++] = token;
        beginRound();
    }

    private void beginRound() {
        if (roundSerial != 0) {
            return;
        }
        long serial = publishers.messages.nextSerial();
        TrackedPublisher own = publisher;
        long oldestJob = own == null ? Long.MAX_VALUE : publishers.groups.announceBacklogs(own);
        if (oldestJob > candidateSerial) {
            dispatched = oldestJob > serial ? latest : candidate;
            candidate = latest;
            candidateSerial = serial;
        }
        if (openSyncs == 0 && dispatched == confirmed) {
            return;
        }
        roundSerial = serial;
        roundSyncs = openSyncs;
        roundConfirms = dispatched;
        roundPeers.clear();
        if (own != null) {
            roundPeers.or(own.unconfirmedPeers);
            own.unconfirmedPeers.clear();
        }
        if (publishers.mesh.haveReceived(roundPeers, roundSerial)) {
            endRound();
        }
    }

    private void endRound() {
        roundSerial = 0;
        client.tellHolds(); // one that starts slowly takes the answer to mean that it may send more
        if (roundConfirms > confirmed) {
            confirmed = roundConfirms;
            client.recovery().confirmed(confirmed);
        }
        for (int i = 0; i < roundSyncs; i++) {
            client.control().synced(tokens[i]);
        }
        openSyncs -= roundSyncs;
        System.arraycopy(tokens, roundSyncs, tokens, 0, openSyncs);
    }
}
