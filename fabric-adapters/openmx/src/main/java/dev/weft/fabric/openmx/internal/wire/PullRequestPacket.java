package dev.weft.fabric.openmx.internal.wire;

/** Asks the owner of a large message for one block of it. */
public final class PullRequestPacket extends EndpointPacket {
    /** The most replies that one request may ask for. */
    public static final int BLOCK_FRAMES = 32;

    private static final int LENGTH = 60;
    private static final int SESSION = 20;
    private static final int TOTAL_LENGTH = 24;
    private static final int REGION_ID = 28;
    private static final int REGION_SEQNUM = 32;
    private static final int REGION_OFFSET = 36;
    private static final int HANDLE = 40;
    private static final int MAGIC = 44;
    private static final int FIRST_FRAME_OFFSET = 48;
    private static final int BLOCK_LENGTH = 52;
    private static final int FIRST_FRAME = 56;

    /** Open-MX offers every message at the start of its region, so a request never has an offset. */
    @Override
    public boolean isWellFormed() {
        return frameLength() >= LENGTH
                && get32(REGION_ID) >>> Byte.SIZE == 0
                && get32(REGION_OFFSET) == 0
                && get32(FIRST_FRAME_OFFSET) == 0;
    }

    @Override
    public int length() {
        return LENGTH;
    }

    public void pull(int session, int region, long totalLength, int handle, int magic) {
        put32(SESSION, session);
        put32(TOTAL_LENGTH, (int) totalLength);
        put32(REGION_ID, Rendezvous.regionId(region));
        put8(REGION_SEQNUM, Rendezvous.regionSeqnum(region));
        put32(HANDLE, handle);
        put32(MAGIC, magic);
    }

    public void block(long firstFrame, long blockLength) {
        put32(FIRST_FRAME, (int) firstFrame);
        put32(BLOCK_LENGTH, (int) blockLength);
    }

    /** The owner's session id. */
    public int session() {
        return get32(SESSION);
    }

    public long totalLength() {
        return Integer.toUnsignedLong(get32(TOTAL_LENGTH));
    }

    /** As a {@link Rendezvous} has it. */
    public int region() {
        return Rendezvous.region(get32(REGION_ID), get8(REGION_SEQNUM));
    }

    public int handle() {
        return get32(HANDLE);
    }

    public int magic() {
        return get32(MAGIC);
    }

    public long firstFrame() {
        return Integer.toUnsignedLong(get32(FIRST_FRAME));
    }

    public long blockLength() {
        return Integer.toUnsignedLong(get32(BLOCK_LENGTH));
    }
}
