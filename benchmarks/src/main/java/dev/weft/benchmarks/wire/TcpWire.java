package dev.weft.benchmarks.wire;

import dev.weft.harness.process.TwoHosts.Host;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** A bare socket, with no framing. */
final class TcpWire implements Wire {
    private static final InetSocketAddress FAR = new InetSocketAddress(Host.B.address(), 7400);

    private final SocketChannel socket;
    private final ByteBuffer out;
    private final ByteBuffer in;

    TcpWire(boolean near, int size, Runnable onListening) throws IOException {
        if (near) {
            socket = SocketChannel.open(FAR);
        } else {
            try (var server = ServerSocketChannel.open().bind(FAR)) {
                onListening.run();
                socket = server.accept();
            }
        }
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
        out = ByteBuffer.allocateDirect(size);
        in = ByteBuffer.allocateDirect(size);
    }

    @Override
    public ByteBuffer outgoing() {
        return out.clear();
    }

    @Override
    public void send() throws IOException {
        while (out.hasRemaining()) {
            socket.write(out);
        }
    }

    @Override
    public ByteBuffer receive() throws IOException {
        in.clear();
        while (in.hasRemaining()) {
            if (socket.read(in) < 0) {
                throw new EOFException();
            }
        }
        return in;
    }

    @Override
    public void poll() {}
}
