package dev.weft.broker.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Role;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** A client or peer that shakes hands properly, and then sends whatever it is given. */
final class Stranger implements LinkHandler {
    final Role role;
    final long id;

    private final FakeFabric fabric;
    private FakeFabric.End link;
    private long sent;
    private long received;

    Stranger(FakeFabric fabric, Role role, long id) {
        this.fabric = fabric;
        this.role = role;
        this.id = id;
    }

    boolean isPeer() {
        return role == Role.BROKER;
    }

    /** A peer's session may outlive its link, so a peer goes on counting if it resumes. */
    void connect(boolean resume) {
        disconnect();
        link = fabric.dial(this);
        if (!resume || !isPeer()) {
            sent = 0;
            received = 0;
        }
        ByteBuffer hello = Forger.begin(1)
                .putInt(Wire.MAGIC)
                .putShort((short) Wire.OLDEST_VERSION)
                .putShort((short) Wire.NEWEST_VERSION)
                .put((byte) role.value())
                .putLong(id)
                .putInt(BrokerFuzzer.SETTINGS.maxMessageBytes())
                .putInt(0);
        byte[] mesh = BrokerFuzzer.SETTINGS.mesh().name().getBytes(UTF_8);
        sendFrame(0, Forger.end(hello, ("stranger-" + id).getBytes(UTF_8), mesh));
        sendFrame(0, Forger.end(Forger.begin(2).putLong(1).putLong(0)));
        send(Forger.end(Forger.begin(11).putInt(Wire.MAX_COST + 1000)));
    }

    void disconnect() {
        if (link != null) {
            link.close();
            link = null;
        }
    }

    void send(byte[] records) {
        sendFrame(++sent, records);
    }

    void sendFrame(long sequence, byte[] records) {
        sendBytes(ByteBuffer.allocate(Wire.FRAME_HEADER_LENGTH + records.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(sequence)
                .putLong(received)
                .put(records)
                .array());
    }

    void sendBytes(byte[] frame) {
        if (link != null && frame.length > 0) {
            link.offer(new UnsafeBuffer(frame), 0, frame.length);
        }
    }

    boolean isConnected() {
        return link != null;
    }

    void stopOrResumeReading() {
        link.other.full = !link.other.full;
    }

    @Override
    public void onOpen(Link opened) {}

    @Override
    public void onFrame(DirectBuffer buffer, int offset, int length) {
        received = Math.max(received, buffer.getLong(offset, ByteOrder.LITTLE_ENDIAN));
    }

    @Override
    public void onClosed(String reason) {
        link = null;
    }
}
