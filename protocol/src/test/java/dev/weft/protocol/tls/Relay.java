package dev.weft.protocol.tls;

import dev.weft.fabric.FabricUrl;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.agrona.CloseHelper;

/** Stands in one TCP link on loopback, keeps the frames of the dialling end, and passes on what a test makes of each. */
final class Relay implements AutoCloseable {
    final List<byte[]> seen = new CopyOnWriteArrayList<>();
    volatile Function<byte[], List<byte[]>> change = List::of;

    private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private final Socket far;

    Relay(FabricUrl to) throws IOException {
        far = connect(to);
        new Thread(this::forward).start();
    }

    static Socket connect(FabricUrl to) throws IOException {
        var socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(to.toString()).getPort());
        socket.setTcpNoDelay(true);
        return socket;
    }

    static void write(Socket socket, byte[] frame) throws IOException {
        var framed = ByteBuffer.allocate(Integer.BYTES + frame.length).order(ByteOrder.LITTLE_ENDIAN);
        socket.getOutputStream().write(framed.putInt(frame.length).put(frame).array());
    }

    FabricUrl url() {
        return FabricUrl.parse("tcp://127.0.0.1:" + server.getLocalPort());
    }

    @Override
    public void close() {
        CloseHelper.closeAll(server, far);
    }

    private void forward() {
        try (Socket near = server.accept()) {
            new Thread(() -> back(near)).start();
            var in = new DataInputStream(near.getInputStream());
            while (true) {
                byte[] frame = in.readNBytes(Integer.reverseBytes(in.readInt()));
                seen.add(frame.clone());
                for (byte[] changed : change.apply(frame)) {
                    write(far, changed);
                }
            }
        } catch (IOException e) {
            close();
        }
    }

    private void back(Socket near) {
        try (near) {
            far.getInputStream().transferTo(near.getOutputStream());
        } catch (IOException e) {
            close();
        }
    }
}
