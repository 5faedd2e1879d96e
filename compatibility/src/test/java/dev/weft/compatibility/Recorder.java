package dev.weft.compatibility;

import dev.weft.fabric.FabricUrl;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Relays one client's connection to a broker on loopback. A recording has each frame behind a byte: 1 from the client, or 0. */
final class Recorder implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private final ByteArrayOutputStream recording = new ByteArrayOutputStream();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Future<?> relaying;

    Recorder(FabricUrl broker) throws IOException {
        relaying = threads.submit(() -> {
            try (Socket client = listener.accept();
                    Socket server = connect(broker)) {
                threads.submit(() -> relay(false, server, client));
                return relay(true, client, server);
            }
        });
    }

    static Socket connect(FabricUrl broker) throws IOException {
        var socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(broker.toString()).getPort());
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) Site.LIMIT.toMillis());
        return socket;
    }

    static List<Frame> framesOf(byte[] recording) throws IOException {
        var frames = new ArrayList<Frame>();
        for (var in = new ByteArrayInputStream(recording); in.available() > 0; ) {
            frames.add(Frame.read(in.read() == 1, in));
        }
        return frames;
    }

    String url() {
        return "tcp://127.0.0.1:" + listener.getLocalPort();
    }

    /** Waits until the client has left. */
    byte[] recording() throws Exception {
        relaying.get();
        synchronized (recording) {
            return recording.toByteArray();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.close();
    }

    private Void relay(boolean isFromClient, Socket from, Socket to) throws IOException {
        for (Frame frame; (frame = Frame.read(isFromClient, from.getInputStream())) != null; ) {
            synchronized (recording) {
                recording.write(isFromClient ? 1 : 0);
                frame.write(recording);
            }
            frame.write(to.getOutputStream());
        }
        return null;
    }
}
