package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.PullAnswerPacket;
import dev.weft.fabric.openmx.internal.wire.PullReplyPacket;
import dev.weft.fabric.openmx.internal.wire.PullRequestPacket;
import org.agrona.concurrent.UnsafeBuffer;

/** Writes the frames of one session. What is added waits for a flush, and what is sent leaves at once. */
final class FrameWriter {
    private final MessagePacket message = new MessagePacket();
    private final ConnectPacket connect = new ConnectPacket();
    private final AckPacket ack = new AckPacket();
    private final PullRequestPacket request = new PullRequestPacket();
    private final PullReplyPacket reply = new PullReplyPacket();
    private final Partner partner;
    private final Handshake handshake;
    private final Receiver receiver;
    private final Outbox outbox;
    private final int localEndpoint;
    private final boolean sealed;
    private int acknum;

    FrameWriter(Endpoint endpoint, Partner partner, Handshake handshake, Receiver receiver) {
        this.partner = partner;
        this.handshake = handshake;
        this.receiver = receiver;
        outbox = endpoint.outbox();
        localEndpoint = endpoint.number();
        sealed = endpoint.settings().sealed();
    }

    /** Adds all the frames of a queued message, or none. They go round from {@code firstFragment}. */
    boolean addMessage(SendQueue queue, long number, int seqnum, int flags, int firstFragment) {
        int length = queue.length(number);
        int fragmentLength = handshake.sizes().fragment();
        int frames = handshake.sizes().fragmentsOf(length);
        if (!outbox.hasRoom(frames)) {
            return false;
        }
        int type = queue.type(number);
        int offset = queue.offset(number);
        beginMessage(type, seqnum, queue.match(number));
        for (int i = 0; i < frames; i++) {
            int fragment = (firstFragment + i) % frames;
            int start = fragment * fragmentLength;
            message.part(length, fragment, Math.min(fragmentLength, length - start));
            flag(message, i + 1 == frames ? flags : flags & ~EndpointPacket.ACK_WANTED);
            if (type == Packet.MEDIUM) {
                outbox.addFragment(message, sealed, queue.bytes(), offset + start);
            } else {
                message.buffer().putBytes(message.payloadOffset(), queue.bytes(), offset, length);
                outbox.add(message, sealed, 0);
            }
        }
        receiver.onPiggybackAckSent();
        return true;
    }

    /** Sends an empty message under a seqnum that the partner has had already. */
    void sendDuplicate(int seqnum) {
        beginMessage(Packet.TINY, seqnum, 0);
        outbox.send(message, sealed);
    }

    boolean addPullRequest(int region, int totalLength, int handle, long firstFrame, long blockLength) {
        if (!outbox.hasRoom(1)) {
            return false;
        }
        address(request, Packet.PULL_REQUEST);
        int magic = PullAnswerPacket.magicOf(localEndpoint, partner.remoteEndpoint());
        request.pull(handshake.remoteSession(), region, totalLength, handle, magic);
        request.block(firstFrame, blockLength);
        outbox.add(request, false, 0);
        return true;
    }

    boolean addPullReply(int handle, int magic, UnsafeBuffer region, int offset, int length) {
        if (!outbox.hasRoom(1)) {
            return false;
        }
        outbox.begin(reply, partner.mac(), handshake.ourIndex(), Packet.PULL_REPLY);
        reply.echo(handle, magic);
        reply.part(offset / handshake.sizes().reply(), offset, length);
        outbox.addWithPayload(PullAnswerPacket.HEADER_LENGTH, region, offset, length);
        return true;
    }

    void sendConnectRequest(int key) {
        address(connect, Packet.CONNECT);
        connect.request(key);
        connect.destinationIndex(Outbox.INDEX_OF_EVERY_PEER);
        connect.requesterSession(partner.session());
        connect.startSeqnum(receiver.next());
        connect.sizes(handshake.ownSizes());
        outbox.send(connect, true);
    }

    boolean sendAck() {
        beginAck();
        flag(ack, receiver.hasRepaired() ? EndpointPacket.REPAIRED : 0);
        if (handshake.isWeft() && receiver.hasGap()) {
            ack.report(receiver.report());
        }
        if (!outbox.send(ack, sealed)) {
            return false;
        }
        acknum++;
        receiver.onExplicitAckSent();
        return true;
    }

    void sendProbe(int fragmentLength, boolean isEcho) {
        beginAck();
        ack.probe(fragmentLength, isEcho);
        outbox.send(ack, sealed, isEcho ? 0 : MessagePacket.MEDIUM_HEADER_LENGTH + fragmentLength);
    }

    private void beginAck() {
        address(ack, Packet.TRUC);
        ack.acknowledge(handshake.remoteSession(), receiver.next(), acknum + 1);
    }

    private void beginMessage(int type, int seqnum, long match) {
        address(message, type);
        message.seqnum(seqnum);
        message.ack(receiver.next());
        message.match(match);
        message.session(handshake.remoteSession());
    }

    private void flag(EndpointPacket packet, int flags) {
        packet.flags(handshake.isWeft() ? flags : 0);
    }

    private void address(EndpointPacket packet, int type) {
        outbox.begin(packet, partner.mac(), handshake.ourIndex(), type);
        packet.destinationEndpoint(partner.remoteEndpoint());
        packet.sourceEndpoint(localEndpoint);
    }
}
