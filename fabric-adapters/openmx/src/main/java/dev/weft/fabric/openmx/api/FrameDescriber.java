package dev.weft.fabric.openmx.api;

import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.Announcement;
import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.HostPacket;
import dev.weft.fabric.openmx.internal.wire.Mac;
import dev.weft.fabric.openmx.internal.wire.MessagePacket;
import dev.weft.fabric.openmx.internal.wire.NackPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.PullAnswerPacket;
import dev.weft.fabric.openmx.internal.wire.PullNackPacket;
import dev.weft.fabric.openmx.internal.wire.PullReplyPacket;
import dev.weft.fabric.openmx.internal.wire.PullRequestPacket;
import dev.weft.fabric.openmx.internal.wire.Rendezvous;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Reads one frame through the views that an endpoint uses, so the two agree on what is malformed. */
final class FrameDescriber {
    private static final HexFormat HEX = HexFormat.of();
    private static final int ETHER_TYPE_AT = 12;
    private static final int TYPE_END = 17;
    private static final int VLAN_ETHER_TYPE = 0x8100;
    private static final int VLAN_TAG_LENGTH = 4;
    private static final int VLAN_ID_MASK = 0xFFF;

    private final Map<String, Object> fields = new LinkedHashMap<>();
    private final Packet frame = new Packet();
    private final int capturedLength;

    private record Layout(String kind, int headerLength, Packet view) {}

    private FrameDescriber(int capturedLength) {
        this.capturedLength = capturedLength;
    }

    static Optional<MxFrame> describe(byte[] captured, long wireLength) {
        // With zeros behind a short frame, no view reads outside the buffer.
        var buffer = new UnsafeBuffer(Arrays.copyOf(captured, captured.length + Packet.MIN_FRAME_LENGTH));
        int tag = get16(buffer, ETHER_TYPE_AT) == VLAN_ETHER_TYPE ? VLAN_TAG_LENGTH : 0;
        if (get16(buffer, ETHER_TYPE_AT + tag) != Packet.ETHER_TYPE) {
            return Optional.empty();
        }
        var describer = new FrameDescriber(captured.length - tag);
        if (tag > 0) {
            describer.number("vlan", get16(buffer, ETHER_TYPE_AT + Short.BYTES) & VLAN_ID_MASK);
            buffer.putBytes(tag, captured, 0, ETHER_TYPE_AT);
        }
        describer.frame.wrap(buffer, tag, Math.clamp(wireLength, captured.length, Integer.MAX_VALUE) - tag);
        return Optional.of(describer.read());
    }

    private static int get16(UnsafeBuffer buffer, int at) {
        return Short.toUnsignedInt(buffer.getShort(at, BIG_ENDIAN));
    }

    private static @Nullable Layout layoutOf(int type) {
        return switch (type) {
            case Packet.RAW -> new Layout("raw", 44, new Announcement());
            case Packet.HOST_QUERY -> new Layout("host-query", 32, new HostPacket());
            case Packet.HOST_REPLY -> new Layout("host-reply", 32, new HostPacket());
            case Packet.TRUC -> new Layout("truc", 44, new AckPacket());
            case Packet.CONNECT -> new Layout("connect", 48, new ConnectPacket());
            case Packet.TINY -> new Layout("tiny", 40, new MessagePacket());
            case Packet.SMALL -> new Layout("small", 40, new MessagePacket());
            case Packet.MEDIUM -> new Layout("medium", 48, new MessagePacket());
            case Packet.RNDV -> new Layout("rndv", 48, new MessagePacket());
            case Packet.PULL_REQUEST -> new Layout("pull", 60, new PullRequestPacket());
            case Packet.PULL_REPLY -> new Layout("pull-reply", 32, new PullReplyPacket());
            case Packet.NOTIFY -> new Layout("notify", 40, new MessagePacket());
            case Packet.NACK_LIB -> new Layout("nack-lib", 32, new NackPacket());
            case Packet.NACK_MCP -> new Layout("nack-mcp", 32, new PullNackPacket());
            default -> null;
        };
    }

    private MxFrame read() {
        Layout layout = layoutOf(frame.type());
        Optional<String> problem;
        if (capturedLength < (layout == null ? TYPE_END : layout.headerLength)) {
            problem = Optional.of(
                    capturedLength < frame.frameLength()
                            ? "the capture ends inside the header"
                            : "the frame ends inside its header");
        } else if (layout == null) {
            problem = Optional.of("Open-MX has no such packet type");
        } else {
            layout.view.wrap(frame);
            header(layout.view);
            problem = problemOf(layout.view);
        }
        return new MxFrame(
                Mac.format(frame.source()),
                Mac.format(frame.destination()),
                capturedLength < TYPE_END ? OptionalInt.empty() : OptionalInt.of(frame.type()),
                layout == null ? "unknown" : layout.kind,
                Collections.unmodifiableMap(fields),
                problem);
    }

    private static Optional<String> problemOf(Packet view) {
        if (view.length() > view.frameLength()) {
            return Optional.of("the frame is shorter than its header says");
        }
        return view.isWellFormed() ? Optional.empty() : Optional.of("a field is out of range");
    }

    private void header(Packet view) {
        if (view instanceof EndpointPacket packet) {
            number("sourceEndpoint", packet.sourceEndpoint());
            number("destinationEndpoint", packet.destinationEndpoint());
        }
        switch (view) {
            case Announcement packet -> announcement(packet);
            case HostPacket packet -> host(packet);
            case AckPacket packet -> ack(packet);
            case ConnectPacket packet -> connect(packet);
            case MessagePacket packet -> message(packet);
            case PullRequestPacket packet -> pull(packet);
            case PullAnswerPacket packet -> pullAnswer(packet);
            case NackPacket packet -> nack(packet);
            default -> throw new IllegalArgumentException("No description of " + view.getClass());
        }
        // In the others, real nodes leave it unset.
        if (!(view instanceof Announcement || view instanceof HostPacket || view instanceof PullReplyPacket)) {
            number("peerIndex", view.peerIndex());
        }
    }

    private void announcement(Announcement packet) {
        fields.put("nic", Mac.format(packet.nicId()));
        opaque("serial", packet.serial());
        if (capturedLength >= packet.length() && packet.isFromBroker()) {
            number("brokerEndpoint", packet.brokerEndpoint());
        }
    }

    private void host(HostPacket packet) {
        if (packet.type() == Packet.HOST_REPLY && packet.isWellFormed() && capturedLength >= packet.length()) {
            fields.put("name", packet.name());
        }
        opaque("magic", packet.magic());
        number("destinationIndex", packet.destinationIndex());
    }

    private void ack(AckPacket packet) {
        number("ack", packet.ack());
        number("acknum", Integer.toUnsignedLong(packet.acknum()));
        number("subtype", packet.subtype());
        opaque("session", packet.session());
    }

    private void connect(ConnectPacket packet) {
        fields.put("reply", packet.isReply());
        if (packet.isReply()) {
            number("status", packet.status());
            opaque("replierSession", packet.senderSession());
        } else {
            opaque("key", packet.key());
        }
        opaque("requesterSession", packet.requesterSession());
        number("startSeqnum", packet.startSeqnum());
        number("connectSeqnum", packet.connectSeqnum());
        number("destinationIndex", packet.destinationIndex());
    }

    private void message(MessagePacket packet) {
        number("seqnum", packet.seqnum());
        number("ack", packet.ack());
        if (packet.type() == Packet.RNDV || packet.type() == Packet.NOTIFY) {
            number("length", Rendezvous.messageLength(packet.buffer(), packet.payloadOffset()));
            region(Rendezvous.region(packet.buffer(), packet.payloadOffset()));
        } else {
            number("length", Integer.toUnsignedLong(packet.messageLength()));
        }
        if (packet.type() == Packet.MEDIUM) {
            number("fragment", packet.fragmentNumber());
            number("fragmentLength", packet.payloadLength());
        }
        if (packet.type() != Packet.NOTIFY) {
            fields.put("match", "0x" + HEX.toHexDigits(packet.match()));
        }
        opaque("session", packet.session());
    }

    private void pull(PullRequestPacket packet) {
        number("length", packet.totalLength());
        number("firstFrame", packet.firstFrame());
        number("blockLength", packet.blockLength());
        region(packet.region());
        opaque("handle", packet.handle());
        opaque("magic", packet.magic());
        opaque("session", packet.session());
    }

    private void pullAnswer(PullAnswerPacket packet) {
        if (packet instanceof PullReplyPacket reply) {
            number("frameNumber", reply.frameNumber());
            number("offset", reply.messageOffset());
            number("length", reply.payloadLength());
        } else if (packet instanceof PullNackPacket nack) {
            reason(nack.reason());
        }
        opaque("handle", packet.handle());
        opaque("magic", packet.magic());
    }

    private void nack(NackPacket packet) {
        number("sourceEndpoint", packet.refusingEndpoint());
        number("destinationEndpoint", packet.refusedEndpoint());
        reason(packet.reason());
        number("seqnum", packet.seqnum());
    }

    private void reason(int reason) {
        number("reason", reason);
        fields.put(
                "cause",
                switch (reason) {
                    case NackPacket.BAD_ENDPOINT -> "bad-endpoint";
                    case NackPacket.ENDPOINT_CLOSED -> "endpoint-closed";
                    case NackPacket.BAD_SESSION -> "bad-session";
                    case PullNackPacket.BAD_REGION -> "bad-region";
                    default -> "unknown";
                });
    }

    private void region(int region) {
        number("regionId", Rendezvous.regionId(region));
        number("regionSeqnum", Rendezvous.regionSeqnum(region));
    }

    private void number(String name, long value) {
        fields.put(name, value);
    }

    private void opaque(String name, int value) {
        fields.put(name, "0x" + HEX.toHexDigits(value));
    }
}
