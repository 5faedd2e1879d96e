package dev.weft.fabric.openmx.internal.wire;

/** A packet from one endpoint to another. */
public abstract class EndpointPacket extends Packet {
    /** How many endpoints an interface has. Real nodes mistake a higher number for another peer's. */
    public static final int ENDPOINTS = 32;

    /** Weft's flag on a message: acknowledge at once. */
    public static final int ACK_WANTED = 1;

    /** Weft's flag on a message: it was sent before. */
    public static final int REPEATED = 2;

    /** Weft's flag on an ack: a repeated message was new, so the path loses frames. */
    public static final int REPAIRED = 4;

    private static final int DESTINATION_ENDPOINT = 17;
    private static final int SOURCE_ENDPOINT = 18;
    private static final int FLAGS = 19;

    public int destinationEndpoint() {
        return get8(DESTINATION_ENDPOINT);
    }

    public void destinationEndpoint(int value) {
        put8(DESTINATION_ENDPOINT, value);
    }

    public int sourceEndpoint() {
        return get8(SOURCE_ENDPOINT);
    }

    public void sourceEndpoint(int value) {
        put8(SOURCE_ENDPOINT, value);
    }

    /** Means something only if the sender is Weft. Real nodes neither set nor read this byte. */
    public int flags() {
        return get8(FLAGS);
    }

    public void flags(int value) {
        put8(FLAGS, value);
    }
}
