package dev.weft.streams.cluster;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A member's first port, for datagrams that need no media driver: reports and seeds. Any of them may be lost.
 *
 * <p>Each is, big-endian: CRC-32C of the rest (i32), version (i8), hash of the list of members (i32), sender (i8), kind
 * (i8), body.
 */
final class Mailbox implements AutoCloseable {
    /** Takes a datagram. Its body is good only during the call. */
    interface Handler {
        void onDatagram(int sender, byte kind, ByteBuffer body);
    }

    static final byte REPORT = 1;
    static final byte SEED_REQUEST = 2;
    static final byte SEED_PIECE = 3;

    private static final byte VERSION = 1;
    private static final int MAX_AT_ONCE = 64;

    private final ClusterSettings settings;
    private final Addresses addresses;
    private final Doorbell doorbell;
    private final int cluster;
    private final ByteBuffer in = ByteBuffer.allocate(Frames.MTU);
    private @Nullable DatagramChannel socket;
    private @Nullable InetSocketAddress bound;
    private boolean heardStranger;

    Mailbox(ClusterSettings settings, Addresses addresses, Doorbell doorbell) {
        this.settings = settings;
        this.addresses = addresses;
        this.doorbell = doorbell;
        cluster = String.join(",", settings.members()).hashCode();
    }

    /** Whether it listens at the member's present address. */
    boolean isBound() {
        return bound != null && bound.equals(addresses.of(settings.self()));
    }

    void bind(InetSocketAddress address) throws IOException {
        close();
        var opened = DatagramChannel.open();
        try {
            opened.bind(address).configureBlocking(false);
            doorbell.watch(opened);
        } catch (IOException e) {
            opened.close();
            throw new IOException(
                    "Cannot listen on UDP " + settings.members().get(settings.self()) + ": " + Faults.describe(e)
                            + ". Name this host there, with " + ClusterSettings.PORTS + " free ports in a row.",
                    e);
        }
        socket = opened;
        bound = address;
    }

    /** Whether a broker with another list of members, or another version, has written since the last call. */
    boolean takeHeardStranger() {
        boolean heard = heardStranger;
        heardStranger = false;
        return heard;
    }

    void send(int member, byte kind, Consumer<ByteBuffer> body) {
        InetSocketAddress address = addresses.of(member);
        if (socket == null || address == null || member == settings.self()) {
            return;
        }
        ByteBuffer out = Sealed.start(Frames.MTU).put(VERSION).putInt(cluster);
        body.accept(out.put((byte) settings.self()).put(kind));
        try {
            socket.send(ByteBuffer.wrap(Sealed.finish(out)), address);
        } catch (IOException e) {
            Faults.LOG.log(System.Logger.Level.TRACE, () -> "Cannot reach " + address + ": " + Faults.describe(e));
        }
    }

    int poll(Handler handler) throws IOException {
        int count = 0;
        while (socket != null && count < MAX_AT_ONCE && socket.receive(in.clear()) != null) {
            count++;
            try {
                if (Sealed.isIntact(in.flip())) {
                    open(handler);
                }
            } catch (BufferUnderflowException e) {
                heardStranger = true;
            }
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        bound = null;
        if (socket != null) {
            socket.close();
            socket = null;
        }
    }

    private void open(Handler handler) {
        int sender = in.get() == VERSION && in.getInt() == cluster ? in.get() : -1;
        if (sender < 0 || sender >= settings.members().size() || sender == settings.self()) {
            heardStranger = true;
        } else {
            handler.onDatagram(sender, in.get(), in);
        }
    }
}
