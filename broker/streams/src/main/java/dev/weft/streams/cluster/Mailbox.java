package dev.weft.streams.cluster;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** The packets that need no media driver: reports and seeds. Each is its kind (i8) and a body. Only the member's thread uses it. */
final class Mailbox {
    /** Takes a packet. */
    interface Handler {
        void onMail(int sender, byte kind, ByteBuffer body);
    }

    static final byte REPORT = 1;
    static final byte SEED_REQUEST = 2;
    static final byte SEED_PIECE = 3;

    private static final int MAX_AT_ONCE = 64;

    private final Transport transport;
    private final ByteBuffer out = ByteBuffer.allocate(Frames.MTU);

    Mailbox(Transport transport) {
        this.transport = transport;
    }

    void send(int member, byte kind, Consumer<ByteBuffer> body) {
        body.accept(out.clear().put(kind));
        transport.send(member, Transport.MAIL_PORT, Transport.MAIL_PORT, out.flip());
    }

    int poll(Handler handler) {
        for (int count = 0; count < MAX_AT_ONCE; count++) {
            Transport.Packet packet = transport.pollMail();
            if (packet == null) {
                return count;
            }
            handler.onMail(packet.sender(), packet.body().get(), packet.body());
        }
        return MAX_AT_ONCE;
    }
}
