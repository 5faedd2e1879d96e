package dev.weft.protocol.gateway;

import dev.weft.protocol.RecordHandler;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.stream.Slice;

/**
 * What a client of a {@link Gateway} does at its broker. Each call takes effect at once, so it needs no allowance, and its outcome is known. It
 * is for the gateway's poll alone.
 */
public interface ClientPort {
    /** What has become of a message. */
    enum Outcome {
        SENT,
        /** A responder has got it too, and the answer comes under the call's id. */
        ASKED,
        /** It expects an answer, and nobody is there. */
        UNHEARD,
        /** Nothing was done, because its subject is held or memory is short. */
        WAIT,
        DENIED
    }

    /** Takes all that a client sends but messages. */
    RecordHandler records();

    /** Whether messages are routed. They wait while the broker meets its peers. */
    boolean isOpen();

    /** Whether its subscriptions may hold publishers. */
    boolean mayHold();

    /**
     * Publishes to a valid subject.
     *
     * @param callId unless it is zero, the message expects an answer, and a responder gets it as a request with this timeout
     * @param isCopied whether the gateway has a copy stored, so that no stream must capture it
     */
    Outcome publish(byte[] subject, Slice message, int keyHash, long callId, int timeoutMs, boolean isCopied);

    /** An id of the stream that captures the subject, or zero if none does. */
    long streamOf(byte[] subject);

    /** The streams have all its copies, and so have missed nothing if it leaves now. */
    void onCopiesStored();

    /** Whether its rights allow it to ask a store on this reserved subject. */
    boolean mayAsk(byte[] subject);

    /** Whether its permission denies this subject in so many words, which counts as a denial. */
    boolean refuses(byte[] subject);

    /**
     * Asks a store, for one reply or for many. The gateway must have had each message of a batch published, and must show of the list of
     * streams only those that the client may read. So neither is checked.
     */
    Outcome askStore(Kind kind, byte[] subject, Slice request, long callId, int timeoutMs);

    /** Ends another client's call, or steers one of its own. */
    Outcome answer(Kind kind, long clientId, long callId, Slice message);

    /** Tells the subscribers of a subject that the client's messages to it may be missing. */
    void reportGap(byte[] subject);
}
