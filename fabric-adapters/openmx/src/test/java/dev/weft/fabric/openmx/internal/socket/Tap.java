package dev.weft.fabric.openmx.internal.socket;

import dev.weft.fabric.openmx.internal.wire.Packet;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/** A bare socket. It sends any bytes, and takes the frames that come for any endpoint of its interface. */
public final class Tap implements AutoCloseable {
    private static final int RING_FRAMES = 20_000;

    private final PacketSocket socket;
    private final SendBatch batch;

    public Tap(String interfaceName) {
        Libc libc = Sockets.loadLibc();
        int probeFd = Sockets.openUnix(libc, interfaceName);
        Nic nic = Nic.find(libc, probeFd, interfaceName);
        Libc.close(probeFd);
        var filter = new FrameFilter(nic, 0, false, ~0, true);
        socket = new PacketSocket(libc, nic, Packet.ETHER_TYPE, filter, RING_FRAMES);
        batch = new SendBatch(libc, socket.fd(), nic);
    }

    /** Empties a ring. */
    static List<byte[]> drain(ReceiveRing ring) {
        var frames = new ArrayList<byte[]>();
        var packet = new Packet();
        for (; ring.hasFrame(); ring.release()) {
            ring.read(packet);
            byte[] frame = new byte[packet.frameLength()];
            packet.buffer().getBytes(ring.frameOffset(), frame);
            frames.add(frame);
        }
        return frames;
    }

    public List<byte[]> receive() {
        return drain(socket.ring());
    }

    public void send(byte[] frame) {
        if (batch.hasRoom(1)) {
            var bytes = new UnsafeBuffer(frame);
            batch.send(bytes, frame.length, bytes, 0, 0);
            batch.flush();
        }
    }

    @Override
    public void close() {
        socket.close();
    }
}
