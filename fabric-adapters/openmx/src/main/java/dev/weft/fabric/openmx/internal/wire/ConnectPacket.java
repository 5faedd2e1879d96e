package dev.weft.fabric.openmx.internal.wire;

import org.jspecify.annotations.Nullable;

/**
 * A connect request or its reply. Weft adds its sizes in the padding, and always a {@link Seal}, since a real node's
 * padding may hold what is left of a frame of ours.
 */
public final class ConnectPacket extends EndpointPacket {
    public static final int LENGTH = 48;
    public static final int ACCEPTED = 0;
    public static final int BAD_KEY = 11;

    private static final int MIN_DATA_LENGTH = 16;
    private static final int DATA_LENGTH = 20;
    private static final int DESTINATION_INDEX = 26;
    private static final int REQUESTER_SESSION = 32;
    private static final int KEY_OR_REPLIER_SESSION = 36;
    private static final int START_SEQNUM = 40;
    private static final int IS_REPLY = 42;
    private static final int CONNECT_SEQNUM = 43;
    private static final int STATUS = 44;
    private static final int MARK = 48;
    private static final int FRAGMENT_LENGTH = 52;
    private static final int REPLY_LENGTH = 54;
    private static final int MARKED_LENGTH = 56;

    @Override
    public boolean isWellFormed() {
        return frameLength() >= LENGTH && get8(DATA_LENGTH) >= MIN_DATA_LENGTH;
    }

    @Override
    public int length() {
        return isMarked() ? MARKED_LENGTH : LENGTH;
    }

    public boolean isMarked() {
        return frameLength() >= MARKED_LENGTH && get32(MARK) == WEFT_MARK;
    }

    /** The sender's sizes, if the packet is marked and they are possible ones. */
    public @Nullable Sizes sizes() {
        return isMarked() && Sizes.arePossible(get16(FRAGMENT_LENGTH), get16(REPLY_LENGTH))
                ? new Sizes(get16(FRAGMENT_LENGTH), get16(REPLY_LENGTH))
                : null;
    }

    public void sizes(Sizes sizes) {
        put32(MARK, WEFT_MARK);
        put16(FRAGMENT_LENGTH, sizes.fragment());
        put16(REPLY_LENGTH, sizes.reply());
    }

    /** Makes this a request. */
    public void request(int key) {
        put8(DATA_LENGTH, MIN_DATA_LENGTH);
        put32(KEY_OR_REPLIER_SESSION, key);
    }

    /** Makes this a reply. */
    public void reply(int replierSession, int status) {
        put8(DATA_LENGTH, MIN_DATA_LENGTH);
        put32(KEY_OR_REPLIER_SESSION, replierSession);
        put8(IS_REPLY, 1);
        put8(STATUS, status);
    }

    public boolean isReply() {
        return get8(IS_REPLY) != 0;
    }

    /** In a request only. */
    public int key() {
        return get32(KEY_OR_REPLIER_SESSION);
    }

    /** In a reply only. */
    public int status() {
        return get8(STATUS);
    }

    /** The session id of whichever end sent this packet. */
    public int senderSession() {
        return get32(isReply() ? KEY_OR_REPLIER_SESSION : REQUESTER_SESSION);
    }

    /** The destination's index in the sender's peer table. */
    public int destinationIndex() {
        return get16(DESTINATION_INDEX);
    }

    public void destinationIndex(int value) {
        put16(DESTINATION_INDEX, value);
    }

    public int requesterSession() {
        return get32(REQUESTER_SESSION);
    }

    public void requesterSession(int value) {
        put32(REQUESTER_SESSION, value);
    }

    /** What the sender of this packet expects to receive next. */
    public int startSeqnum() {
        return get16(START_SEQNUM);
    }

    public void startSeqnum(int value) {
        put16(START_SEQNUM, value);
    }

    public int connectSeqnum() {
        return get8(CONNECT_SEQNUM);
    }

    public void connectSeqnum(int value) {
        put8(CONNECT_SEQNUM, value);
    }
}
