package dev.weft.cli.omx;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;

/** Builds frames and the files that hold them. */
final class CaptureFiles {
    static final int MICROSECONDS = 0xA1B2C3D4;
    static final int NANOSECONDS = 0xA1B23C4D;
    static final String ADDRESSES = "02000000000b 02000000000a ";

    private CaptureFiles() {}

    static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    /** An Open-MX frame with peer index 5 and these bytes from the type on, padded. */
    static byte[] frame(String fromType) {
        byte[] bytes = hex(ADDRESSES + "86df 0005" + fromType);
        return Arrays.copyOf(bytes, Math.max(60, bytes.length));
    }

    static byte[] join(byte[]... parts) {
        var out = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }

    static byte[] words(ByteOrder order, int... words) {
        var bytes = ByteBuffer.allocate(words.length * Integer.BYTES).order(order);
        Arrays.stream(words).forEach(bytes::putInt);
        return bytes.array();
    }

    static byte[] halves(ByteOrder order, int first, int second) {
        return ByteBuffer.allocate(Integer.BYTES)
                .order(order)
                .putShort((short) first)
                .putShort((short) second)
                .array();
    }

    static byte[] pcapHeader(ByteOrder order, int magic, int linkType) {
        return join(words(order, magic), halves(order, 2, 4), words(order, 0, 0, 65535, linkType));
    }

    /** A record at second 100 and 250 ticks. */
    static byte[] pcapRecord(ByteOrder order, byte[] frame, int wireLength) {
        return join(words(order, 100, 250, frame.length, wireLength), frame);
    }

    static byte[] pcap(byte[]... frames) {
        byte[] file = pcapHeader(ByteOrder.LITTLE_ENDIAN, MICROSECONDS, 1);
        for (byte[] frame : frames) {
            file = join(file, pcapRecord(ByteOrder.LITTLE_ENDIAN, frame, frame.length));
        }
        return file;
    }

    static byte[] block(ByteOrder order, int type, byte[]... parts) {
        byte[] body = join(parts);
        body = Arrays.copyOf(body, (body.length + 3) & ~3);
        return join(words(order, type, body.length + 12), body, words(order, body.length + 12));
    }

    static byte[] section(ByteOrder order) {
        return block(order, 0x0A0D0D0A, words(order, 0x1A2B3C4D), halves(order, 1, 0), words(order, -1, -1));
    }

    static byte[] interfaceBlock(ByteOrder order, int linkType, byte[]... options) {
        return block(order, 1, halves(order, linkType, 0), words(order, 0), join(options));
    }

    static byte[] packetBlock(ByteOrder order, int source, long ticks, byte[] frame) {
        return block(
                order, 6, words(order, source, (int) (ticks >>> 32), (int) ticks, frame.length, frame.length), frame);
    }
}
