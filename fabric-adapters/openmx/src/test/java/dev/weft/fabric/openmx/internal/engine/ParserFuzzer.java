package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.openmx.internal.wire.AckPacket;
import dev.weft.fabric.openmx.internal.wire.Announcement;
import dev.weft.fabric.openmx.internal.wire.ConnectPacket;
import dev.weft.fabric.openmx.internal.wire.HostPacket;
import dev.weft.fabric.openmx.internal.wire.NackPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Seal;
import java.util.Arrays;

/** Reads every field of whatever passes as well formed. The frame fills its array, so a read past its end throws. */
public final class ParserFuzzer {
    private ParserFuzzer() {}

    public static void fuzzerTestOneInput(byte[] frame) {
        Packet packet = Frames.decode(frame);
        if (packet == null) {
            return;
        }
        if (packet.length() > frame.length) {
            throw new AssertionError("The packet is longer than its frame");
        }
        new Seal().isIntact(packet);
        readExtensions(packet);
        byte[] encoded = Frames.encode(packet);
        Packet again = Frames.decode(encoded);
        if (again == null || !Arrays.equals(encoded, Frames.encode(again))) {
            throw new AssertionError("The fields changed when they were encoded and decoded");
        }
    }

    private static void readExtensions(Packet packet) {
        switch (packet) {
            case AckPacket ack when ack.isGapReport() -> ack.held(AckPacket.REPORT_WORDS - 1);
            case AckPacket ack when ack.isPathProbe() || ack.isPathEcho() -> ack.probedLength();
            case Announcement announcement -> announcement.incarnation();
            case ConnectPacket connect -> connect.sizes();
            case HostPacket host -> host.brokerEndpoint();
            case NackPacket nack -> nack.mayConcern(0);
            default -> {}
        }
    }
}
