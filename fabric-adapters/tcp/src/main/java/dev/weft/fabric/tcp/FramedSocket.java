package dev.weft.fabric.tcp;

import dev.weft.fabric.Link;
import dev.weft.fabric.Poller;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;
import org.agrona.BufferUtil;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** A connected socket with a buffer each way. It makes a system call only when the kernel is ready for it. */
final class FramedSocket implements AutoCloseable {
    static final int HEADER_LENGTH = Integer.BYTES;
    static final ByteOrder ORDER = ByteOrder.LITTLE_ENDIAN;

    private static final int BUFFER_LENGTH = 8 * (HEADER_LENGTH + Link.MAX_FRAME_LENGTH);

    private final ByteBuffer inBytes = allocate();
    private final ByteBuffer outBytes = allocate();
    private final UnsafeBuffer in = new UnsafeBuffer(inBytes);
    private final UnsafeBuffer out = new UnsafeBuffer(outBytes);
    private final SocketChannel channel;
    private final Poller poller;
    private final SelectionKey key;
    private int outStart;
    private int outEnd;
    private boolean readable;
    private boolean writable;
    private boolean blocked;
    private boolean outputEnded;

    FramedSocket(SocketChannel channel, Poller poller) throws IOException {
        this.channel = channel;
        this.poller = poller;
        channel.configureBlocking(false);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        if (channel.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
            channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 10);
            channel.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 5);
            channel.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 4);
        }
        key = poller.register(channel, SelectionKey.OP_READ, ready -> {
            readable |= ready.isReadable();
            writable |= ready.isWritable();
        });
    }

    boolean append(DirectBuffer buffer, int offset, int length) {
        if (HEADER_LENGTH + length > BUFFER_LENGTH - outEnd) {
            flush();
            if (blocked) {
                return false;
            }
        }
        if (outputEnded) {
            return false;
        }
        out.putInt(outEnd, length, ORDER);
        out.putBytes(outEnd + HEADER_LENGTH, buffer, offset, length);
        outEnd += HEADER_LENGTH + length;
        return true;
    }

    void flush() {
        if (!blocked && outEnd > 0) {
            write();
        }
    }

    /** Goes on with a write that the kernel cut short, and returns whether there was room for that. */
    boolean resumeWriting() {
        boolean resume = blocked && writable;
        writable = false;
        if (resume) {
            write();
        }
        return resume;
    }

    /** Ends the output once everything has been written. */
    void finishWriting() throws IOException {
        if (outEnd == 0 && !outputEnded) {
            outputEnded = true;
            channel.shutdownOutput();
        }
    }

    /** Adds to {@link #input}, and returns the number of new bytes, or -1 at the end. */
    int read() throws IOException {
        if (!readable) {
            return 0;
        }
        readable = false;
        return channel.read(inBytes);
    }

    DirectBuffer input() {
        return in;
    }

    int inputLength() {
        return inBytes.position();
    }

    void consume(int length) {
        if (length > 0) {
            inBytes.flip().position(length).compact();
        }
    }

    /** Nothing may be called afterwards, since the buffers' memory is gone. */
    @Override
    public void close() {
        CloseHelper.quietClose(channel);
        BufferUtil.free(inBytes);
        BufferUtil.free(outBytes);
    }

    /** One link too many must not end the polling thread. */
    private static ByteBuffer allocate() throws IOException {
        try {
            return ByteBuffer.allocateDirect(BUFFER_LENGTH);
        } catch (OutOfMemoryError e) {
            throw new IOException("no direct memory is left; raise -XX:MaxDirectMemorySize", e);
        }
    }

    private void write() {
        try {
            outStart += channel.write(outBytes.limit(outEnd).position(outStart));
        } catch (IOException e) {
            // The reading side reports the break, after the frames that came before it.
            outputEnded = true;
            outStart = outEnd;
        }
        boolean wasBlocked = blocked;
        blocked = outStart < outEnd;
        if (!blocked) {
            outStart = 0;
            outEnd = 0;
        }
        if (blocked != wasBlocked) {
            key.interestOps(blocked ? SelectionKey.OP_READ | SelectionKey.OP_WRITE : SelectionKey.OP_READ);
            if (blocked) {
                // A selector that is already asleep does not see the new interest.
                poller.wake();
            }
        }
    }
}
