package dev.weft.protocol.tls;

import org.agrona.DirectBuffer;

/** The little that an end must know of TLS records to tell whether the other end speaks TLS at all. */
public final class TlsRecords {
    /** Holds the longest record: 16 KiB, its header and what encryption adds. */
    static final int BUFFER_LENGTH = 17 * 1024;

    private static final byte ALERT = 21;
    private static final byte HANDSHAKE = 22;
    private static final byte VERSION = 3;
    private static final byte FATAL = 2;
    private static final byte PROTOCOL_VERSION_ALERT = 70;

    private TlsRecords() {}

    /** Whether a link's first frame is TLS. Weft's own begins with zeros. */
    public static boolean begins(DirectBuffer buffer, int offset, int length) {
        byte type = length > 0 ? buffer.getByte(offset) : 0;
        return (type == HANDSHAKE || type == ALERT) && (length == 1 || buffer.getByte(offset + 1) == VERSION);
    }

    /** An alert for an end that speaks plain text, from which it can tell what is wrong. */
    static byte[] refusal() {
        return new byte[] {ALERT, VERSION, VERSION, 0, 2, FATAL, PROTOCOL_VERSION_ALERT};
    }
}
