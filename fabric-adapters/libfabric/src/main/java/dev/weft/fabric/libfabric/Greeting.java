package dev.weft.fabric.libfabric;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.net.InetAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What each end of a new link tells the other over TCP.
 *
 * @param provider its full name
 * @param address of the endpoint, in the provider's format
 * @param linkId what messages to this end are to carry
 * @param ring where a read finds the start of this end's outgoing ring
 * @param key what a read of that ring must show
 */
@SuppressWarnings("ArrayRecordComponent") // greetings are never compared
record Greeting(String provider, byte[] address, int linkId, long ring, long key) {
    /** "OFI" and the version of all that the two ends say, here and through the provider. */
    private static final int MAGIC = 0x4F464901;

    private static final int MAX_BYTES = 512;
    private static final short AF_INET = 2;
    private static final short AF_INET6 = 10;

    /** Returns null for anything but a greeting of this version. */
    static @Nullable Greeting decode(byte[] bytes) {
        var in = ByteBuffer.wrap(bytes);
        try {
            if (in.getInt() != MAGIC) {
                return null;
            }
            var greeting = new Greeting(
                    new String(counted(in), US_ASCII), counted(in), in.getInt(), in.getLong(), in.getLong());
            boolean valid = greeting.provider.matches(OfiUrl.PROVIDER)
                    && greeting.address.length <= Endpoint.MAX_NAME_BYTES
                    && greeting.linkId >= Endpoint.MAX_PEERS;
            return valid ? greeting : null;
        } catch (BufferUnderflowException e) {
            return null;
        }
    }

    byte[] encode() {
        var out = ByteBuffer.allocate(MAX_BYTES).putInt(MAGIC);
        out.putChar((char) provider.length()).put(provider.getBytes(US_ASCII));
        out.putChar((char) address.length).put(address);
        out.putInt(linkId).putLong(ring).putLong(key);
        return Arrays.copyOf(out.array(), out.position());
    }

    /** Whether the address, as a {@code sockaddr}, is an IP address other than this one. */
    boolean namesAnotherHostThan(InetAddress host) {
        byte[] padded = Arrays.copyOf(address, Endpoint.MAX_NAME_BYTES);
        return switch (ByteBuffer.wrap(padded).order(ByteOrder.nativeOrder()).getShort()) {
            case AF_INET -> !Arrays.equals(Arrays.copyOfRange(padded, 4, 8), host.getAddress());
            case AF_INET6 -> !Arrays.equals(Arrays.copyOfRange(padded, 8, 24), host.getAddress());
            default -> false;
        };
    }

    private static byte[] counted(ByteBuffer in) {
        byte[] bytes = new byte[in.getChar()];
        in.get(bytes);
        return bytes;
    }
}
