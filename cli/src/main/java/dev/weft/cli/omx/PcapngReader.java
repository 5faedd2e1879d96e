package dev.weft.cli.omx;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.math.BigDecimal;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads pcapng: any number of sections, each with its own byte order and interfaces. */
final class PcapngReader implements CaptureReader {
    static final int SECTION = 0x0A0D0D0A;
    static final int MAX_INTERFACES = 4096;

    private static final int BYTE_ORDER_MAGIC = 0x1A2B3C4D;
    private static final int INTERFACE = 1;
    private static final int OBSOLETE_PACKET = 2;
    private static final int SIMPLE_PACKET = 3;
    private static final int ENHANCED_PACKET = 6;
    private static final int BLOCK_HEADER_LENGTH = 8;
    private static final int END_OF_OPTIONS = 0;
    private static final int TIME_RESOLUTION = 9;
    private static final int TIME_OFFSET = 14;
    private static final BigDecimal MICROSECOND = new BigDecimal("0.000001");
    private static final BigDecimal HALF = new BigDecimal("0.5");

    private final List<Interface> interfaces = new ArrayList<>();
    private final CaptureInput input;
    private ByteOrder order = BIG_ENDIAN;

    private record Interface(int linkType, long snapLength, BigDecimal tick, long offsetSeconds) {}

    PcapngReader(CaptureInput input) {
        this.input = input;
    }

    @Override
    public @Nullable Frame next() {
        try {
            while (!input.isAtEnd()) {
                Frame frame = readBlock();
                if (frame != null) {
                    return frame;
                }
            }
            return null;
        } catch (BufferUnderflowException e) {
            throw input.damaged("a block is shorter than its contents");
        }
    }

    private @Nullable Frame readBlock() {
        ByteBuffer header = input.read(BLOCK_HEADER_LENGTH, order);
        int type = header.getInt();
        int taken = BLOCK_HEADER_LENGTH;
        if (type == SECTION) {
            beginSection(input.read(Integer.BYTES, BIG_ENDIAN).getInt());
            taken += Integer.BYTES;
        }
        long length = unsigned(header.order(order));
        if (length < taken + Integer.BYTES || length % Integer.BYTES != 0) {
            throw input.damaged("a block claims " + length + " bytes");
        }
        ByteBuffer body = input.read(length - taken, order);
        int end = body.limit() - Integer.BYTES;
        if (body.getInt(end) != length) {
            throw input.damaged("the two lengths of a block differ");
        }
        body.limit(end);
        return switch (type) {
            case ENHANCED_PACKET -> packet(interfaceAt(unsigned(body)), body);
            case OBSOLETE_PACKET -> obsoletePacket(body);
            case SIMPLE_PACKET -> simplePacket(body);
            case INTERFACE -> {
                addInterface(body);
                yield null;
            }
            default -> null;
        };
    }

    private void beginSection(int magic) {
        if (magic != BYTE_ORDER_MAGIC && Integer.reverseBytes(magic) != BYTE_ORDER_MAGIC) {
            throw input.damaged("a section has no byte-order mark");
        }
        order = magic == BYTE_ORDER_MAGIC ? BIG_ENDIAN : LITTLE_ENDIAN;
        interfaces.clear();
    }

    private void addInterface(ByteBuffer body) {
        if (interfaces.size() == MAX_INTERFACES) {
            throw input.failure("has more than " + MAX_INTERFACES + " interfaces. Capture on fewer.");
        }
        int linkType = Short.toUnsignedInt(body.getShort());
        body.getShort(); // reserved
        long snapLength = unsigned(body);
        BigDecimal tick = MICROSECOND;
        long offsetSeconds = 0;
        while (body.hasRemaining()) {
            int code = Short.toUnsignedInt(body.getShort());
            if (code == END_OF_OPTIONS) {
                break;
            }
            int paddedLength = (Short.toUnsignedInt(body.getShort()) + 3) & ~3;
            ByteBuffer value = ByteBuffer.wrap(take(body, paddedLength)).order(order);
            if (code == TIME_RESOLUTION) {
                byte exponent = value.get();
                tick = exponent < 0 ? HALF.pow(exponent & Byte.MAX_VALUE) : BigDecimal.valueOf(1, exponent);
            } else if (code == TIME_OFFSET) {
                offsetSeconds = value.getLong();
            }
        }
        interfaces.add(new Interface(linkType, snapLength, tick, offsetSeconds));
    }

    private Frame packet(Interface source, ByteBuffer body) {
        long ticks = (unsigned(body) << Integer.SIZE) | unsigned(body);
        BigDecimal time = new BigDecimal(Long.toUnsignedString(ticks))
                .multiply(source.tick)
                .add(BigDecimal.valueOf(source.offsetSeconds));
        long capturedLength = unsigned(body);
        long wireLength = unsigned(body);
        return new Frame(time, source.linkType, take(body, capturedLength), wireLength);
    }

    private Frame obsoletePacket(ByteBuffer body) {
        Interface source = interfaceAt(Short.toUnsignedInt(body.getShort()));
        body.getShort(); // the count of drops
        return packet(source, body);
    }

    private Frame simplePacket(ByteBuffer body) {
        Interface source = interfaceAt(0);
        long wireLength = unsigned(body);
        long capturedLength = source.snapLength == 0 ? wireLength : Math.min(wireLength, source.snapLength);
        return new Frame(null, source.linkType, take(body, capturedLength), wireLength);
    }

    private Interface interfaceAt(long index) {
        if (index >= interfaces.size()) {
            throw input.damaged("a frame is from interface " + index + ", which is not described");
        }
        return interfaces.get((int) index);
    }

    private static byte[] take(ByteBuffer body, long length) {
        if (length > body.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[(int) length];
        body.get(bytes);
        return bytes;
    }

    private static long unsigned(ByteBuffer body) {
        return Integer.toUnsignedLong(body.getInt());
    }
}
