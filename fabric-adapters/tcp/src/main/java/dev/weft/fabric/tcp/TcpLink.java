package dev.weft.fabric.tcp;

import static dev.weft.fabric.tcp.FramedSocket.HEADER_LENGTH;

import dev.weft.fabric.BufferPool;
import dev.weft.fabric.Capabilities;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import dev.weft.fabric.ReadyList;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One connection. After {@link #close} it writes what is left and reads on until the other end closes too, because
 * closing a socket with unread input resets the connection and throws away what has not been sent.
 */
final class TcpLink implements Link, ReadyList.Task {
    /** Stands in place of a length when the listener has no room for another link. */
    static final int TOO_MANY_LINKS = -2;

    private static final long LINGER_NS = TimeUnit.SECONDS.toNanos(60);

    private enum State {
        OPENING,
        OPEN,
        CLOSING,
        LINGERING,
        RELEASED
    }

    /** What the links of one fabric have in common. */
    record Shared(Poller poller, FabricCounters counters, BufferPool buffers, ReadyList<TcpLink> links) {}

    private final Endpoint remote;
    private final LinkHandler handler;
    private final Shared shared;
    private final ReadyList<TcpLink>.Entry entry;
    private final @Nullable AcceptLimit limit;
    private final @Nullable Dialer dialer;

    /** The remote endpoint, with its address in place of a name once the link is open. */
    private String reached;

    private @Nullable FramedSocket socket;
    private State state = State.OPENING;
    private long lingerDeadlineNs;

    /** Dials the remote endpoint. */
    TcpLink(Endpoint remote, LinkHandler handler, Shared shared) {
        this(remote, handler, shared, null);
    }

    /** Takes over a socket that was accepted, and counts against the limit until it is released. */
    TcpLink(Endpoint remote, LinkHandler handler, Shared shared, AcceptLimit limit, FramedSocket accepted) {
        this(remote, handler, shared, limit);
        limit.onAccepted();
        adopt(accepted);
    }

    private TcpLink(Endpoint remote, LinkHandler handler, Shared shared, @Nullable AcceptLimit limit) {
        this.remote = remote;
        this.reached = remote.toString();
        this.handler = handler;
        this.shared = shared;
        this.limit = limit;
        entry = shared.links().add(this);
        dialer = limit == null ? new Dialer(remote, shared.poller(), entry::markAndWake) : null;
    }

    static String describe(Exception e) {
        return Text.printable(
                Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName()));
    }

    @Override
    public boolean offer(DirectBuffer buffer, int offset, int length) {
        if (length < 1 || length > MAX_FRAME_LENGTH) {
            throw new IllegalArgumentException("A frame has 1 to " + MAX_FRAME_LENGTH + " bytes, not " + length);
        }
        return state == State.OPEN && socket != null && socket.append(buffer, offset, length);
    }

    @Override
    public void flush() {
        if (socket != null) {
            socket.flush();
        }
    }

    @Override
    public void close() {
        if (state == State.OPENING || state == State.OPEN) {
            state = State.CLOSING;
            flush();
            entry.mark();
            shared.poller().wake();
        }
    }

    @Override
    public Capabilities capabilities() {
        return TcpProvider.CAPABILITIES;
    }

    @Override
    public String remote() {
        return reached;
    }

    @Override
    public int poll(long nowNs) {
        try {
            if (state == State.OPENING) {
                return open(nowNs);
            }
            if (socket == null) {
                release();
                return 1;
            }
            return state == State.OPEN ? transfer(socket) : linger(socket, nowNs);
        } catch (IOException e) {
            end("The connection to " + remote + " broke: " + describe(e) + ".");
            return 1;
        }
    }

    @Override
    public long idleLimitNs(long nowNs) {
        return switch (state) {
            case OPENING -> dialer == null ? 0 : dialer.idleLimitNs(nowNs);
            case OPEN -> Long.MAX_VALUE;
            case LINGERING -> Math.max(0, lingerDeadlineNs - nowNs);
            case CLOSING, RELEASED -> 0;
        };
    }

    void release() {
        state = State.RELEASED;
        CloseHelper.closeAll(dialer, socket);
        socket = null;
        entry.remove();
        if (limit != null) {
            limit.onReleased(this);
        }
    }

    private void adopt(FramedSocket connected) {
        socket = connected;
        connected.whenReady(entry::mark);
    }

    private int open(long nowNs) throws IOException {
        if (dialer != null) {
            SocketChannel channel = null;
            try {
                channel = dialer.poll(nowNs);
                if (channel == null) {
                    return 0;
                }
                reached = Endpoint.of((InetSocketAddress) channel.getRemoteAddress())
                        .toString();
                adopt(new FramedSocket(channel, shared.poller(), shared.buffers()));
            } catch (FabricException e) {
                end(describe(e));
                return 1;
            } catch (IOException e) {
                CloseHelper.quietClose(channel);
                throw e;
            }
        }
        state = State.OPEN;
        handler.onOpen(this);
        return 1;
    }

    private int transfer(FramedSocket open) throws IOException {
        int work = open.resumeWriting() ? 1 : 0;
        int count = open.read();
        if (count < 0) {
            end(remote + " closed the connection.");
        } else if (count > 0) {
            deliver(open);
        }
        return count == 0 ? work : work + 1;
    }

    private void deliver(FramedSocket open) {
        DirectBuffer input = open.input();
        int limit = open.inputLength();
        int position = 0;
        while (state == State.OPEN && limit - position >= HEADER_LENGTH) {
            int length = input.getInt(position, FramedSocket.ORDER);
            if (length == TOO_MANY_LINKS && dialer != null) {
                end("The broker at " + remote + " has reached its limit of TCP links. Close some, or use another.");
                return;
            }
            if (length < 1 || length > MAX_FRAME_LENGTH) {
                shared.counters().increment(FabricCounters.Event.MALFORMED);
                end(remote + " sent something that is no Weft frame. Check that Weft runs at both ends.");
                return;
            }
            if (limit - position - HEADER_LENGTH < length) {
                break;
            }
            handler.onFrame(input, position + HEADER_LENGTH, length);
            position += HEADER_LENGTH + length;
        }
        open.consume(position);
    }

    private int linger(FramedSocket open, long nowNs) throws IOException {
        boolean progress = open.resumeWriting() || state == State.CLOSING;
        if (state == State.CLOSING && limit != null) {
            limit.onLingering(this);
        }
        if (progress) {
            state = State.LINGERING;
            lingerDeadlineNs = nowNs + LINGER_NS;
        }
        open.finishWriting();
        open.consume(open.inputLength());
        int count = open.read();
        open.consume(open.inputLength());
        if (count < 0 || nowNs - lingerDeadlineNs >= 0) {
            release();
            return 1;
        }
        return progress ? 1 : 0;
    }

    private void end(String reason) {
        boolean heard = state == State.OPENING || state == State.OPEN;
        release();
        if (heard) {
            handler.onClosed(reason);
        }
    }
}
