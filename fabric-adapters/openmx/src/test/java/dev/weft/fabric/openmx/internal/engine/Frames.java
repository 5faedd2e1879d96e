package dev.weft.fabric.openmx.internal.engine;

import static dev.weft.fabric.openmx.internal.engine.RecordingSink.view;

import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.Announcement;
import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.HostPacket;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.NackPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.PullNackPacket;
import dev.weft.fabric.openmx.internal.wire.PullReplyPacket;
import dev.weft.fabric.openmx.internal.wire.PullRequestPacket;
import dev.weft.fabric.openmx.internal.wire.Rendezvous;
import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;

/** Takes frames apart and puts them together again, through the flyweights alone. */
public final class Frames {
    private Frames() {}

    /** The view for the frame's type, or null if it is malformed. */
    public static Packet decode(byte[] frame) {
        Packet packet = view(new Packet(), frame);
        Packet typed = packet.isWellFormed() ? viewFor(packet.type()) : null;
        return typed != null && view(typed, frame).isWellFormed() ? typed : null;
    }

    /** A new frame with the fields that a real node reads, and so with nothing of Weft's. */
    public static byte[] encode(Packet from) {
        Packet to = viewFor(from.type());
        var buffer = new UnsafeBuffer(new byte[Math.max(Announcement.LENGTH, from.length())]);
        to.begin(buffer, from.destination(), from.source(), from.peerIndex(), from.type());
        if (from instanceof EndpointPacket addressed) {
            ((EndpointPacket) to).destinationEndpoint(addressed.destinationEndpoint());
            ((EndpointPacket) to).sourceEndpoint(addressed.sourceEndpoint());
        }
        switch (from) {
            case MessagePacket message -> copy(message, (MessagePacket) to);
            case ConnectPacket connect -> copy(connect, (ConnectPacket) to);
            case HostPacket host -> copy(host, (HostPacket) to);
            case PullRequestPacket request -> copy(request, (PullRequestPacket) to);
            case PullReplyPacket reply -> copy(reply, (PullReplyPacket) to);
            case AckPacket ack -> ((AckPacket) to).acknowledge(ack.session(), ack.ack(), ack.acknum());
            case NackPacket nack ->
                ((NackPacket) to).refuse(nack.refusingEndpoint(), nack.refusedEndpoint(), nack.seqnum(), nack.reason());
            case PullNackPacket nack -> {
                ((PullNackPacket) to).refuse(nack.refusedEndpoint(), nack.reason());
                ((PullNackPacket) to).echo(nack.handle(), nack.magic());
            }
            case Announcement announcement -> {
                ((Announcement) to).nicId(announcement.nicId());
                ((Announcement) to).serial(announcement.serial());
            }
            default -> throw new IllegalArgumentException("type " + from.type());
        }
        int least = from.type() == Packet.RAW ? Announcement.LENGTH : Packet.MIN_FRAME_LENGTH;
        return Arrays.copyOf(buffer.byteArray(), Math.max(least, to.length()));
    }

    private static Packet viewFor(int type) {
        return switch (type) {
            case Packet.RAW -> new Announcement();
            case Packet.HOST_QUERY, Packet.HOST_REPLY -> new HostPacket();
            case Packet.TRUC -> new AckPacket();
            case Packet.CONNECT -> new ConnectPacket();
            case Packet.TINY, Packet.SMALL, Packet.MEDIUM, Packet.RNDV, Packet.NOTIFY -> new MessagePacket();
            case Packet.PULL_REQUEST -> new PullRequestPacket();
            case Packet.PULL_REPLY -> new PullReplyPacket();
            case Packet.NACK_LIB -> new NackPacket();
            case Packet.NACK_MCP -> new PullNackPacket();
            default -> null;
        };
    }

    private static void copy(MessagePacket from, MessagePacket to) {
        to.part(from.messageLength(), from.fragmentNumber(), from.payloadLength());
        to.seqnum(from.seqnum());
        to.ack(from.ack());
        to.match(from.match());
        to.session(from.session());
        if (from.type() == Packet.RNDV || from.type() == Packet.NOTIFY) {
            Rendezvous.write(
                    to.buffer(),
                    to.payloadOffset(),
                    Rendezvous.messageLength(from.buffer(), from.payloadOffset()),
                    Rendezvous.region(from.buffer(), from.payloadOffset()));
        } else {
            to.buffer().putBytes(to.payloadOffset(), from.buffer(), from.payloadOffset(), from.payloadLength());
        }
    }

    private static void copy(ConnectPacket from, ConnectPacket to) {
        if (from.isReply()) {
            to.reply(from.senderSession(), from.status());
        } else {
            to.request(from.key());
        }
        to.destinationIndex(from.destinationIndex());
        to.requesterSession(from.requesterSession());
        to.startSeqnum(from.startSeqnum());
        to.connectSeqnum(from.connectSeqnum());
    }

    private static void copy(HostPacket from, HostPacket to) {
        to.destinationIndex(from.destinationIndex());
        to.magic(from.magic());
        if (from.type() == Packet.HOST_REPLY) {
            // The usual stand-in for a byte that is not UTF-8 takes three.
            to.name(from.name().replace('\uFFFD', '?'));
        }
    }

    private static void copy(PullRequestPacket from, PullRequestPacket to) {
        to.pull(from.session(), from.region(), from.totalLength(), from.handle(), from.magic());
        to.block(from.firstFrame(), from.blockLength());
    }

    private static void copy(PullReplyPacket from, PullReplyPacket to) {
        to.echo(from.handle(), from.magic());
        to.part(from.frameNumber(), from.messageOffset(), from.payloadLength());
        to.buffer().putBytes(to.payloadOffset(), from.buffer(), from.payloadOffset(), from.payloadLength());
    }
}
