package dev.weft.fabric.openmx.internal.wire;

/** The broadcast by which a node makes itself known. */
public final class Announcement extends Packet {
    /** Exactly this: a real discovery daemon has room for no more. */
    public static final int LENGTH = 64;

    private static final int NIC_ID = 32;
    private static final int SERIAL = 40;

    @Override
    public boolean isWellFormed() {
        return frameLength() >= SERIAL + Integer.BYTES && nicId() >>> 48 == 0 && Mac.isUnicast(nicId());
    }

    /** The announcer's MAC. */
    public long nicId() {
        return get64(NIC_ID);
    }

    public void nicId(long value) {
        put64(NIC_ID, value);
    }

    /** Drawn anew at each start of the announcer. */
    public int serial() {
        return get32(SERIAL);
    }

    public void serial(int value) {
        put32(SERIAL, value);
    }
}
