package dev.weft.fabric.libfabric;

import dev.weft.fabric.libfabric.Endpoint.Region;
import org.jspecify.annotations.Nullable;

/**
 * A link's place at a {@link Station}: two registered rings, and the operations under way on them. It outlives the link, so that the
 * next one registers nothing, and passes on only when the provider has finished with it.
 */
final class Berth {
    static final int RING_BYTES = 512 * 1024;

    /** How many batches may be on their way in each direction. */
    static final int WINDOW = 64;

    /** The numbers of operations: a send for each batch, then a read for each, then the send of a credit. */
    static final int FIRST_READ = WINDOW;

    static final int CREDIT = 2 * WINDOW;
    static final int OPERATIONS = CREDIT + 1;

    /** With room for a credit after the ring. It is all that the other end may read. */
    final Region outgoing;

    final Region incoming;

    private final Endpoint endpoint;
    private final long contexts;
    private final boolean[] pending = new boolean[OPERATIONS];
    private int pendingCount;
    private int id;
    private @Nullable OfiLink link;
    private Peers.@Nullable Peer peer;
    private int idThere;
    private long ringThere;
    private long keyThere;
    private long error;

    Berth(Endpoint endpoint, long contexts) {
        this.endpoint = endpoint;
        this.contexts = contexts;
        outgoing = endpoint.register(RING_BYTES + Header.BYTES, Abi.FI_SEND | Abi.FI_REMOTE_READ);
        incoming = endpoint.register(RING_BYTES, Abi.FI_READ);
    }

    void assign(OfiLink newLink, int newId) {
        link = newLink;
        id = newId;
        error = 0;
    }

    void aim(Peers.Peer newPeer, Greeting greeting) {
        peer = newPeer;
        idThere = greeting.linkId();
        ringThere = greeting.ring();
        keyThere = greeting.key();
    }

    void vacate() {
        link = null;
    }

    /** Lets go of the peer if the link has left and its operations have ended, and says whether that is so. */
    boolean settle(Peers peers) {
        if (link != null || pendingCount > 0) {
            return false;
        }
        if (peer != null) {
            peers.release(peer);
            peer = null;
        }
        return true;
    }

    int id() {
        return id;
    }

    @Nullable
    OfiLink link() {
        return link;
    }

    boolean isAimed() {
        return peer != null;
    }

    boolean isPending(int operation) {
        return pending[operation];
    }

    boolean hasPending() {
        return pendingCount > 0;
    }

    /** Why an operation has failed, if one has. Nothing is sent after that. */
    @Nullable
    String failure() {
        return error == 0 ? null : endpoint.describe(error);
    }

    /** Completes the header at the offset and sends from there. Returns false if that has to wait. */
    boolean send(int operation, int offset, int length, int consumed) {
        Peers.Peer to = peer;
        if (to == null || error != 0 || pending[operation]) {
            return false;
        }
        Header.putLink(outgoing.bytes(), offset, idThere, consumed);
        if (!to.visit(idThere)) {
            return false;
        }
        boolean injected = length <= endpoint.injectBytes();
        long result = injected
                ? endpoint.inject(outgoing, offset, length, to.number())
                : endpoint.send(outgoing, offset, length, to.number(), context(operation));
        to.endVisit();
        return injected ? isTaken(result) : begin(operation, result);
    }

    /** Starts to copy part of the other end's ring to the same place here. Returns false if that has to wait. */
    boolean read(int operation, int offset, int length) {
        Peers.Peer from = peer;
        if (from == null || error != 0 || !from.visit(idThere)) {
            return false;
        }
        long result = endpoint.read(
                incoming, offset, length, from.number(), ringThere + offset, keyThere, context(operation));
        from.endVisit();
        return begin(operation, result);
    }

    /** Where shm may not read another process's memory, it passes a read in pieces, each of which the other end must serve. */
    void knockIfWaiting() {
        if (pendingCount > 0 && peer != null) {
            peer.knock();
        }
    }

    void onCompleted(int operation, int errorNumber) {
        if (pending[operation]) {
            pending[operation] = false;
            pendingCount--;
            error = error == 0 ? errorNumber : error;
        }
    }

    private long context(int operation) {
        return contexts + (long) operation * Abi.FiContext2.SIZEOF;
    }

    private boolean begin(int operation, long result) {
        if (result == 0) {
            pending[operation] = true;
            pendingCount++;
        }
        return isTaken(result);
    }

    private boolean isTaken(long result) {
        if (result != 0 && result != -Abi.FI_EAGAIN) {
            error = result;
        }
        return result == 0;
    }
}
