package dev.weft.fabric.aeron;

import dev.weft.fabric.Commons;
import dev.weft.fabric.Poller;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** A doorbell between two clients: a Unix domain socket on which each byte is a ring. */
final class SocketBell implements Commons.Bell {
    private final ByteBuffer bytes = ByteBuffer.allocateDirect(64);
    private final Poller poller;
    private @Nullable ServerSocketChannel server;
    private @Nullable SocketChannel channel;

    /** The other end may be at work before this one has accepted it. */
    private boolean ringIsOwed;

    private SocketBell(Poller poller) {
        this.poller = poller;
    }

    static SocketBell listen(Path socket, Poller poller) throws IOException {
        var bell = new SocketBell(poller);
        ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        bell.server = server;
        try {
            SocketAddresses.use(socket, server::bind);
            Layout.shareWithGroup(socket);
            poller.register(server.configureBlocking(false), SelectionKey.OP_ACCEPT, key -> bell.accept(server));
        } catch (IOException e) {
            bell.close();
            throw e;
        }
        return bell;
    }

    static SocketBell connect(Path socket, Poller poller) throws IOException {
        var bell = new SocketBell(poller);
        SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            bell.adopt(channel);
            SocketAddresses.use(socket, channel::connect);
        } catch (IOException e) {
            bell.close();
            throw e;
        }
        return bell;
    }

    /** If the kernel's buffer is full, the bell is ringing already. */
    @Override
    public synchronized void ring() {
        if (channel == null) {
            ringIsOwed = true;
            return;
        }
        try {
            channel.write(bytes.clear().limit(1));
        } catch (IOException e) {
            // Whoever has gone needs no waking.
        }
    }

    @Override
    public synchronized void close() {
        CloseHelper.quietCloseAll(server, channel);
    }

    /** If this fails, the reader lags and the broker takes the route back. */
    private synchronized void accept(ServerSocketChannel listening) {
        try {
            SocketChannel accepted = listening.accept();
            if (accepted != null) {
                adopt(accepted);
                listening.close();
                if (ringIsOwed) {
                    ring();
                }
            }
        } catch (IOException e) {
            close();
        }
    }

    private void adopt(SocketChannel opened) throws IOException {
        channel = opened;
        poller.register(opened.configureBlocking(false), SelectionKey.OP_READ, key -> silence(opened));
    }

    private synchronized void silence(SocketChannel ringing) {
        try {
            if (ringing.read(bytes.clear()) < 0) {
                close();
            }
        } catch (IOException e) {
            close();
        }
    }
}
