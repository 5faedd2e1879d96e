package dev.weft.fabric.openmx.internal.wire;

/** A packet from one endpoint to another. */
public abstract class EndpointPacket extends Packet {
    /** How many endpoints an interface has. Real nodes mistake a higher number for another peer's. */
    public static final int ENDPOINTS = 32;

    private static final int DESTINATION_ENDPOINT = 17;
    private static final int SOURCE_ENDPOINT = 18;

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
}
