package dev.weft.nats.transport;

import dev.weft.fabric.Poller;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.agrona.CloseHelper;

/** Plain TCP. */
public final class SocketTransport implements Transport {
    /** The JDK copies each read and write through a direct buffer of its size, which it keeps. */
    private static final int MAX_TRANSFER = 256 * 1024;

    private final SocketChannel channel;
    private final SelectionKey key;
    private boolean isReadable;

    /** The channel does not block. */
    public SocketTransport(SocketChannel channel, Poller poller, Runnable listener) throws IOException {
        this.channel = channel;
        key = poller.register(channel, SelectionKey.OP_READ, ready -> {
            isReadable |= ready.isReadable();
            listener.run();
        });
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        try {
            int wanted = Math.min(length, MAX_TRANSFER);
            int count = isReadable ? channel.read(ByteBuffer.wrap(into, offset, wanted)) : 0;
            isReadable = count == wanted;
            return count;
        } catch (IOException e) {
            return -1;
        }
    }

    @Override
    public int write(byte[] from, int offset, int length) {
        try {
            return channel.write(ByteBuffer.wrap(from, offset, Math.min(length, MAX_TRANSFER)));
        } catch (IOException e) {
            return -1;
        }
    }

    @Override
    public void await(boolean input, boolean room) {
        int wanted = (input ? SelectionKey.OP_READ : 0) | (room ? SelectionKey.OP_WRITE : 0);
        if (key.isValid() && key.interestOps() != wanted) {
            key.interestOps(wanted);
        }
    }

    @Override
    public void endOutput() {
        CloseHelper.quietClose(channel::shutdownOutput);
    }

    @Override
    public void close() {
        CloseHelper.quietClose(channel);
    }
}
