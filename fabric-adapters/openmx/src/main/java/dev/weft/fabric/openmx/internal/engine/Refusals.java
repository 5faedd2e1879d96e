package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.NackPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.PullNackPacket;
import dev.weft.fabric.openmx.internal.wire.PullRequestPacket;

/** Sends the nacks that a real node's driver would. */
final class Refusals {
    private final NackPacket nack = new NackPacket();
    private final PullNackPacket pullNack = new PullNackPacket();
    private final Outbox outbox;

    Refusals(Outbox outbox) {
        this.outbox = outbox;
    }

    static int reasonForClosed(int endpoint) {
        return endpoint < EndpointPacket.ENDPOINTS ? NackPacket.ENDPOINT_CLOSED : NackPacket.BAD_ENDPOINT;
    }

    /**
     * Refuses a packet, if it is of a kind that can be refused.
     *
     * @param ourIndex our index in the sender's peer table, as far as it is known
     */
    void refuse(EndpointPacket packet, int reason, int ourIndex) {
        switch (packet) {
            case MessagePacket message -> sendNack(message, reason, ourIndex, message.seqnum(), message.session());
            case ConnectPacket connect -> {
                if (!connect.isReply()) {
                    sendNack(connect, reason, connect.destinationIndex(), 0, connect.requesterSession());
                }
            }
            case PullRequestPacket request -> {
                outbox.begin(pullNack, request.source(), ourIndex, Packet.NACK_MCP);
                pullNack.refuse(request.sourceEndpoint(), reason);
                pullNack.echo(request.handle(), request.magic());
                outbox.send(pullNack, false);
            }
            default -> {}
        }
    }

    private void sendNack(EndpointPacket packet, int reason, int ourIndex, int seqnum, int session) {
        outbox.begin(nack, packet.source(), ourIndex, Packet.NACK_LIB);
        nack.refuse(packet.destinationEndpoint(), packet.sourceEndpoint(), seqnum, reason);
        nack.refusedSession(session);
        outbox.send(nack, true);
    }
}
