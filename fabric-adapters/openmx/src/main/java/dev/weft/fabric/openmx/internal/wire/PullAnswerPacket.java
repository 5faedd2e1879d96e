package dev.weft.fabric.openmx.internal.wire;

/** An answer to a pull request. It names no endpoints, so the magic that it echoes has to. */
public abstract class PullAnswerPacket extends Packet {
    public static final int HEADER_LENGTH = 32;

    /** The byte of the magic that tells the puller's endpoint. */
    public static final int PULLER_BYTE = 31;

    private static final int HANDLE = 24;
    private static final int MAGIC = 28;

    /** Real nodes mix their own endpoint into this. We also mix in the owner's, a byte higher. */
    private static final int BASE_MAGIC = 0x21071980;

    public static int magicOf(int pullerEndpoint, int ownerEndpoint) {
        return BASE_MAGIC ^ (ownerEndpoint << Byte.SIZE | pullerEndpoint);
    }

    public final void echo(int handle, int magic) {
        put32(HANDLE, handle);
        put32(MAGIC, magic);
    }

    public final int handle() {
        return get32(HANDLE);
    }

    public final int magic() {
        return get32(MAGIC);
    }

    /** Right only if the request was ours. */
    public final int ownerEndpoint() {
        return (magic() ^ BASE_MAGIC) >>> Byte.SIZE & 0xFF;
    }
}
