package dev.weft.fabric.openmx.internal.wire;

/**
 * How long messages are cut into frames. Both ends compute positions from these, so they must have the same.
 *
 * @param fragment the payload of a full medium fragment
 * @param reply the payload of a full pull reply
 */
public record Sizes(int fragment, int reply) {
    public static final int MIN_MTU = 576;
    public static final int MAX_MTU = 9000;

    /** What every path is taken to carry. */
    public static final Sizes SMALLEST = forMtu(MIN_MTU);

    /** Those of a real node built for this MTU, which there includes the Ethernet header. */
    public static Sizes forMtu(int mtu) {
        int frame = Math.min(mtu, MAX_MTU);
        int room = frame - MessagePacket.MEDIUM_HEADER_LENGTH;
        return new Sizes(room >= 8192 ? 8192 : Math.min(room, 4096), frame - PullReplyPacket.HEADER_LENGTH);
    }

    public static boolean arePossible(int fragment, int reply) {
        return Math.min(fragment, reply) >= SMALLEST.fragment
                && fragment <= MAX_MTU - MessagePacket.MEDIUM_HEADER_LENGTH
                && reply <= MAX_MTU - PullReplyPacket.HEADER_LENGTH;
    }

    public Sizes min(Sizes other) {
        return new Sizes(Math.min(fragment, other.fragment), Math.min(reply, other.reply));
    }

    public int longestFrame() {
        return Math.max(MessagePacket.MEDIUM_HEADER_LENGTH + fragment, PullReplyPacket.HEADER_LENGTH + reply);
    }

    public int longestMedium() {
        return fragment * MessagePacket.MAX_FRAGMENTS;
    }

    /** How many frames an eager message takes. */
    public int fragmentsOf(int messageLength) {
        return messageLength <= fragment ? 1 : Math.ceilDiv(messageLength, fragment);
    }
}
