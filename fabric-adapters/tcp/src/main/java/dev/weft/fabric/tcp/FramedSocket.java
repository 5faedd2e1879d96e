package dev.weft.fabric.tcp;

import dev.weft.fabric.BufferPool;
import dev.weft.fabric.Link;
import dev.weft.fabric.Poller;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A connected socket, which borrows a buffer for each direction while bytes wait there. It makes a system call only when
 * the kernel is ready for it.
 */
final class FramedSocket implements AutoCloseable {
    static final int HEADER_LENGTH = Integer.BYTES;
    static final ByteOrder ORDER = ByteOrder.LITTLE_ENDIAN;

    private static final int ONE_FRAME = HEADER_LENGTH + Link.MAX_FRAME_LENGTH;
    private static final int LARGE_BUFFERS = 128;
    private static final int SPARE_SMALL_BUFFERS = 1024;

    private final BufferPool.Loan in;
    private final BufferPool.Loan out;
    private final SocketChannel channel;
    private final Poller poller;
    private final SelectionKey key;
    private Runnable onReady = () -> {};
    private @Nullable IOException failure;
    private int inEnd;
    private int outStart;
    private int outEnd;
    private boolean readable;
    private boolean writable;
    private boolean blocked;
    private boolean outputEnded;

    FramedSocket(SocketChannel channel, Poller poller, BufferPool buffers) throws IOException {
        this.channel = channel;
        this.poller = poller;
        in = buffers.newLoan();
        out = buffers.newLoan();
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
            onReady.run();
        });
    }

    /** A buffer of eight frames saves system calls. A crowd of stuck links gets buffers of one, which saves memory. */
    static BufferPool newBuffers() {
        var small = new BufferPool(ByteBuffer::allocateDirect, ONE_FRAME, SPARE_SMALL_BUFFERS, null);
        return new BufferPool(ByteBuffer::allocateDirect, 8 * ONE_FRAME, LARGE_BUFFERS, small);
    }

    /** The action runs whenever {@link #read} or {@link #resumeWriting} has something to do. */
    void whenReady(Runnable action) {
        onReady = action;
    }

    boolean append(DirectBuffer buffer, int offset, int length) {
        if (outEnd > 0 && HEADER_LENGTH + length > out.view().capacity() - outEnd) {
            flush();
            if (blocked) {
                return false;
            }
        }
        if (outputEnded) {
            return false;
        }
        UnsafeBuffer view;
        try {
            view = borrow(out);
        } catch (IOException e) {
            // The reading side reports it, since an offer may not call the handler.
            failure = e;
            outputEnded = true;
            onReady.run();
            poller.wake();
            return false;
        }
        view.putInt(outEnd, length, ORDER);
        view.putBytes(outEnd + HEADER_LENGTH, buffer, offset, length);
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
        if (failure != null) {
            throw failure;
        }
        if (!readable) {
            return 0;
        }
        readable = false;
        int count = channel.read(borrow(in).byteBuffer());
        inEnd += Math.max(count, 0);
        if (inEnd == 0) {
            in.giveBack();
        }
        return count;
    }

    /** Is good from a {@link #read} that brought bytes until {@link #consume}. */
    DirectBuffer input() {
        return in.view();
    }

    int inputLength() {
        return inEnd;
    }

    void consume(int length) {
        inEnd -= length;
        if (inEnd == 0) {
            in.giveBack();
        } else if (length > 0) {
            in.bytes().flip().position(length).compact();
        }
    }

    /** Nothing may be called afterwards. */
    @Override
    public void close() {
        CloseHelper.quietClose(channel);
        in.giveBack();
        out.giveBack();
    }

    /** One link too many must not end the polling thread. */
    private static UnsafeBuffer borrow(BufferPool.Loan loan) throws IOException {
        try {
            return loan.view();
        } catch (OutOfMemoryError e) {
            throw new IOException("no direct memory is left; raise -XX:MaxDirectMemorySize", e);
        }
    }

    private void write() {
        try {
            outStart += channel.write(out.bytes().limit(outEnd).position(outStart));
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
            out.giveBack();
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
