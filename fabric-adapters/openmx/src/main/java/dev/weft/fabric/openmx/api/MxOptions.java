package dev.weft.fabric.openmx.api;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.socket.HostName;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.HostPacket;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How to open an endpoint. It is immutable: each setter returns a changed copy, and throws {@link
 * IllegalArgumentException} for a value out of range.
 */
public final class MxOptions {
    private static final Duration LONGEST = Duration.ofDays(365);

    private final String interfaceName;
    private @Nullable Integer endpoint;
    private int key;
    private String name = HostName.get();
    private @Nullable Sizes sizes;
    private int eagerLimit = 32 * 1024;
    private long unexpectedLimit = 64L * 1024 * 1024;
    private Duration patience = Duration.ofSeconds(60);
    private Duration spin = Duration.ofMillis(1);

    private MxOptions(String interfaceName) {
        this.interfaceName = interfaceName;
    }

    /** The defaults, on this Ethernet interface. */
    public static MxOptions on(String interfaceName) {
        return new MxOptions(interfaceName);
    }

    /** The endpoint's number, from 0 to 31. By default it is the lowest that is free. */
    public MxOptions endpoint(int number) {
        requireRange("An endpoint number", number, 0, EndpointPacket.ENDPOINTS - 1);
        return with(copy -> copy.endpoint = number);
    }

    /** What others must present to connect. It keeps applications apart, and is no secret. The default is 0. */
    public MxOptions key(int value) {
        return with(copy -> copy.key = value);
    }

    /** What others know this host by, in 1 to 79 bytes. By default it is the host name and {@code :0}. */
    public MxOptions name(String value) {
        if (value.isEmpty()
                || !HostPacket.shorten(value).equals(value)
                || !Text.printable(value).equals(value)) {
            throw new IllegalArgumentException("The name " + Text.quoted(value) + " cannot be used. Choose one of 1 to "
                    + (HostPacket.MAX_NAME_LENGTH - 1) + " bytes with no control characters.");
        }
        return with(copy -> copy.name = value);
    }

    /**
     * The MTU that real partners were built for, from 576 to 9000. By default it is the interface's. Below 9000, a partner is asked before
     * the first message of several frames, and one that does not tell is taken to have this. Two Weft ends use the lower of theirs.
     */
    public MxOptions mtu(int mtu) {
        requireRange("An MTU", mtu, Sizes.MIN_MTU, Sizes.MAX_MTU);
        return with(copy -> copy.sizes = Sizes.forMtu(mtu));
    }

    /** In place of {@link #mtu}, for real partners whose medium fragments and pull replies were sized one by one. */
    public MxOptions payloads(int fragmentLength, int replyLength) {
        if (!Sizes.arePossible(fragmentLength, replyLength)) {
            throw new IllegalArgumentException("Payloads of " + fragmentLength + " and " + replyLength
                    + " bytes cannot be used. Choose 528 to 8952 for fragments, and 528 to 8968 for replies.");
        }
        return with(copy -> copy.sizes = new Sizes(fragmentLength, replyLength));
    }

    /** The longest message that is sent without rendezvous, from 128 to 32768, which is the default. */
    public MxOptions eagerLimit(int bytes) {
        requireRange("An eager limit", bytes, 128, 32 * 1024);
        return with(copy -> copy.eagerLimit = bytes);
    }

    /** How much memory messages may take while no receive matches them. Then senders wait. The default is 64 MiB. */
    public MxOptions unexpectedLimit(long bytes) {
        requireRange("An unexpected limit", bytes, 0, 1L << 40);
        return with(copy -> copy.unexpectedLimit = bytes);
    }

    /** How long a partner may be silent while something waits for it, from a second to a year. The default is a minute. */
    public MxOptions patience(Duration duration) {
        requireRange("Patience", duration, Duration.ofSeconds(1));
        return with(copy -> copy.patience = duration);
    }

    /** How long a waiting call polls after the last frame before it sleeps, up to a year. The default is a millisecond. */
    public MxOptions spin(Duration duration) {
        requireRange("A spin", duration, Duration.ZERO);
        return with(copy -> copy.spin = duration);
    }

    static void requireRange(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    what + " of " + value + " cannot be used. Choose one from " + least + " to " + most + ".");
        }
    }

    String interfaceName() {
        return interfaceName;
    }

    List<Integer> endpoints() {
        return endpoint == null
                ? IntStream.range(0, EndpointPacket.ENDPOINTS).boxed().toList()
                : List.of(endpoint);
    }

    int key() {
        return key;
    }

    String name() {
        return name;
    }

    Sizes sizesOn(int mtu) {
        if (sizes == null) {
            return Sizes.forMtu(mtu);
        }
        if (sizes.longestFrame() > mtu) {
            throw new FabricException("Frames of " + sizes.longestFrame() + " bytes do not fit the MTU of "
                    + Text.quoted(interfaceName) + ", which is " + mtu + ". Raise that, or choose smaller sizes.");
        }
        return sizes;
    }

    boolean namesSizes() {
        return sizes != null;
    }

    int eagerLimit() {
        return eagerLimit;
    }

    long unexpectedLimit() {
        return unexpectedLimit;
    }

    Duration patience() {
        return patience;
    }

    Duration spin() {
        return spin;
    }

    private static void requireRange(String what, Duration value, Duration least) {
        if (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(
                    what + " of " + value + " cannot be used. Choose from " + least.toSeconds() + " s to a year.");
        }
    }

    private MxOptions with(Consumer<MxOptions> change) {
        var copy = new MxOptions(interfaceName);
        copy.endpoint = endpoint;
        copy.key = key;
        copy.name = name;
        copy.sizes = sizes;
        copy.eagerLimit = eagerLimit;
        copy.unexpectedLimit = unexpectedLimit;
        copy.patience = patience;
        copy.spin = spin;
        change.accept(copy);
        return copy;
    }
}
