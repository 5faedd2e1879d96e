package dev.weft.cli.omx;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Reads classic pcap, in either byte order, with times in microseconds or nanoseconds. */
final class PcapReader implements CaptureReader {
    private static final int MICROSECOND_MAGIC = 0xA1B2C3D4;
    private static final int NANOSECOND_MAGIC = 0xA1B23C4D;
    private static final int FILE_HEADER_LENGTH = 24;
    private static final int LINK_TYPE_AT = 20;
    private static final int RECORD_HEADER_LENGTH = 16;

    private final CaptureInput input;
    private final ByteOrder order;
    private final int fractionDigits;

    PcapReader(CaptureInput input) {
        this.input = input;
        ByteBuffer header = input.read(FILE_HEADER_LENGTH, BIG_ENDIAN);
        order = isMagic(header.getInt(0)) ? BIG_ENDIAN : LITTLE_ENDIAN;
        fractionDigits = header.order(order).getInt(0) == NANOSECOND_MAGIC ? 9 : 6;
        // The upper half says whether frames end in their FCS, which reads as padding.
        int linkType = header.getInt(LINK_TYPE_AT) & 0xFFFF;
        if (linkType != ETHERNET) {
            throw input.notEthernet(linkType);
        }
    }

    static boolean isMagic(int word) {
        return word == MICROSECOND_MAGIC || word == NANOSECOND_MAGIC;
    }

    @Override
    public @Nullable Frame next() {
        if (input.isAtEnd()) {
            return null;
        }
        ByteBuffer header = input.read(RECORD_HEADER_LENGTH, order);
        long seconds = Integer.toUnsignedLong(header.getInt());
        long fraction = Integer.toUnsignedLong(header.getInt());
        long capturedLength = Integer.toUnsignedLong(header.getInt());
        long wireLength = Integer.toUnsignedLong(header.getInt());
        BigDecimal time = BigDecimal.valueOf(fraction, fractionDigits).add(BigDecimal.valueOf(seconds));
        return new Frame(time, ETHERNET, input.read(capturedLength, order).array(), wireLength);
    }
}
