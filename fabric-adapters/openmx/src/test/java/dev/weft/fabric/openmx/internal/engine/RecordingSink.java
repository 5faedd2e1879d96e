package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.openmx.internal.wire.Packet;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/** Keeps the frames that it is given. */
public final class RecordingSink implements FrameSink {
    private final List<byte[]> frames = new ArrayList<>();

    public static <P extends Packet> P view(P view, byte[] frame) {
        view.wrap(new UnsafeBuffer(frame), 0, frame.length);
        return view;
    }

    static byte[] frame(UnsafeBuffer header, int headerLength, UnsafeBuffer payload, int offset, int length) {
        byte[] frame = new byte[Math.max(Packet.MIN_FRAME_LENGTH, headerLength + length)];
        header.getBytes(0, frame, 0, headerLength);
        payload.getBytes(offset, frame, headerLength, length);
        return frame;
    }

    /** The frames since the last call. */
    public List<byte[]> take() {
        List<byte[]> taken = List.copyOf(frames);
        frames.clear();
        return taken;
    }

    @Override
    public boolean hasRoom(int count) {
        return true;
    }

    @Override
    public void send(UnsafeBuffer header, int headerLength, UnsafeBuffer payload, int offset, int length) {
        frames.add(frame(header, headerLength, payload, offset, length));
    }

    @Override
    public void flush() {}
}
