package dev.weft.fabric.openmx.internal.wire;

/** The broadcast by which a node makes itself known. A Weft broker adds its endpoint and a {@link Seal}. */
public final class Announcement extends Packet {
    /** Exactly this: a real discovery daemon has room for no more. */
    public static final int LENGTH = 64;

    private static final int NIC_ID = 32;
    private static final int SERIAL = 40;
    private static final int MARK = 44;
    private static final int BROKER_ENDPOINT = 48;
    private static final int INCARNATION = 52;
    private static final int END = 56;

    @Override
    public boolean isWellFormed() {
        return frameLength() >= END
                && nicId() >>> 48 == 0
                && Mac.isUnicast(nicId())
                && (!isFromBroker() || brokerEndpoint() < EndpointPacket.ENDPOINTS);
    }

    @Override
    public int length() {
        return END;
    }

    public void broker(int endpoint, int incarnation) {
        put32(MARK, WEFT_MARK);
        put8(BROKER_ENDPOINT, endpoint);
        put32(INCARNATION, incarnation);
    }

    public boolean isFromBroker() {
        return get32(MARK) == WEFT_MARK;
    }

    public int brokerEndpoint() {
        return get8(BROKER_ENDPOINT);
    }

    /** Drawn anew at each start of the broker. */
    public int incarnation() {
        return get32(INCARNATION);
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
