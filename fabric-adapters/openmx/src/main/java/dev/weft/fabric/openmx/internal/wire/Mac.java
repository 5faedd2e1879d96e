package dev.weft.fabric.openmx.internal.wire;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/** Ethernet addresses, held in the low 48 bits of a long. */
public final class Mac {
    public static final long BROADCAST = 0xFFFF_FFFF_FFFFL;

    private static final long GROUP_BIT = 1L << 40;
    private static final Pattern FORM = Pattern.compile("\\p{XDigit}{2}(:\\p{XDigit}{2}){5}");

    private Mac() {}

    /** Reads six pairs of hex digits with colons between them. */
    public static OptionalLong parse(String text) {
        return FORM.matcher(text).matches()
                ? OptionalLong.of(HexFormat.fromHexDigitsToLong(text.replace(":", "")))
                : OptionalLong.empty();
    }

    public static String format(long mac) {
        return HexFormat.ofDelimiter(":")
                .formatHex(ByteBuffer.allocate(Long.BYTES).putLong(mac).array(), 2, 8);
    }

    /** Whether the address can belong to one interface. */
    public static boolean isUnicast(long mac) {
        return mac != 0 && (mac & GROUP_BIT) == 0;
    }
}
