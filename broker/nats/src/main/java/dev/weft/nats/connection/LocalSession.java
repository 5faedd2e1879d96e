package dev.weft.nats.connection;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Certified;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.nats.wire.Failure;
import dev.weft.protocol.Channel;
import dev.weft.protocol.Connection;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.RecordHandler;
import dev.weft.protocol.Session;
import dev.weft.protocol.Wire;
import dev.weft.protocol.gateway.ClientPort;
import dev.weft.protocol.gateway.GatewayLink;
import dev.weft.protocol.sbe.Role;
import java.util.ArrayDeque;
import java.util.Objects;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A NATS client's session with its broker, in memory. The broker's frames are read as it offers them, by a handler that never calls back.
 * The few that go the other way, for the handshake, pings and allowances, wait for {@link #doWork}.
 */
final class LocalSession implements GatewayLink {
    /** With what may wait already, it fits the usual array of a {@link ByteQueue}. */
    private static final int WINDOW = 192 * 1024;

    /** The large messages that it has accepted go to the output, however much waits there by then. */
    private static final int LARGE_AT_ONCE = 2 << 20;

    private final Channel channel;
    private final Connection connection;
    private final ArrayDeque<byte[]> toBroker = new ArrayDeque<>(2);
    private final Guest guest;
    private final Runnable onFlush;
    private @Nullable LinkHandler broker;
    private @Nullable ClientPort port;
    private Failure refusal = Failure.MALFORMED;
    private boolean isClosed;

    /**
     * Who the client is.
     *
     * @param address for people
     */
    record Guest(
            long id,
            String name,
            String address,
            @Nullable String login,
            @Nullable Certified certified,
            boolean echoes) {}

    /** The action runs whenever the broker has said something, or has closed the link. */
    LocalSession(Guest guest, RecordHandler handler, MemoryPool forLargeMessages, Runnable onFlush) {
        this.guest = guest;
        this.onFlush = onFlush;
        var intake = new Intake(
                WINDOW, new MemoryPool(Long.MAX_VALUE), forLargeMessages.part(LARGE_AT_ONCE), Wire.MAX_MESSAGE_LENGTH);
        channel = new Channel(guest.id, Session.Type.CLIENT, intake, System::nanoTime, handler);
        connection = new Connection(
                Identity.ofClient(Role.CLIENT, guest.id, guest.name), (link, remote) -> channel.session());
    }

    /** Returns null if the broker refuses the client. */
    @Nullable
    ClientPort open(FabricListener listener) {
        broker = listener.onAccept();
        connection.onOpen(new OwnEnd());
        broker.onOpen(this);
        deliver();
        doWork();
        return isClosed ? null : port;
    }

    /** What a client that was refused is told. */
    Failure refusal() {
        return refusal;
    }

    /** Null while it has not ended. */
    @Nullable
    String endReason() {
        return isClosed ? Objects.requireNonNullElse(connection.closeReason(), "The broker has closed it.") : null;
    }

    /** While it is paused, the broker sends at most a window more. */
    void setPaused(boolean isPaused) {
        if (isPaused) {
            channel.inbound().pause();
        } else {
            channel.inbound().resume();
        }
    }

    /** Whether a large message waits for memory. */
    boolean isWaiting() {
        return channel.inbound().hasArrivals();
    }

    int doWork() {
        return isClosed ? 0 : channel.doWork() + deliver();
    }

    void release() {
        channel.inbound().close();
    }

    @Override
    public boolean offer(DirectBuffer buffer, int offset, int length) {
        if (!isClosed) {
            connection.onFrame(buffer, offset, length);
        }
        return !isClosed;
    }

    @Override
    public void flush() {
        onFlush.run();
    }

    @Override
    public void close() {
        isClosed = true;
        onFlush.run();
    }

    @Override
    public Capabilities capabilities() {
        return Shared.CAPABILITIES;
    }

    @Override
    public String remote() {
        return guest.address;
    }

    @Override
    public @Nullable Certified certified() {
        return guest.certified;
    }

    @Override
    public @Nullable String login() {
        return guest.login;
    }

    @Override
    public boolean echoes() {
        return guest.echoes;
    }

    @Override
    public void onAdmitted(ClientPort admitted) {
        port = admitted;
    }

    @Override
    public void onDenied() {
        refusal = Failure.UNAUTHORIZED;
    }

    @Override
    public void onFull() {
        refusal = Failure.TOO_MANY_CONNECTIONS;
    }

    private int deliver() {
        int frames = 0;
        for (byte[] frame = toBroker.poll(); frame != null && !isClosed; frame = toBroker.poll(), frames++) {
            Objects.requireNonNull(broker).onFrame(new UnsafeBuffer(frame), 0, frame.length);
        }
        return frames;
    }

    private final class OwnEnd implements Link {
        @Override
        public boolean offer(DirectBuffer buffer, int offset, int length) {
            var frame = new byte[length];
            buffer.getBytes(offset, frame);
            return toBroker.add(frame);
        }

        @Override
        public void flush() {}

        /** The broker closes its end behind a Refusal, whichever end has sent that. */
        @Override
        public void close() {}

        @Override
        public Capabilities capabilities() {
            return Shared.CAPABILITIES;
        }

        @Override
        public String remote() {
            return "its broker";
        }
    }
}
