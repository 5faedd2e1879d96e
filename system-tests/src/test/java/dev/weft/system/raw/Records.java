package dev.weft.system.raw;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.function.Consumer;

/** The layouts of docs/reference/protocol.md. A record is a buffer of its own, so an index is the page's offset. */
final class Records {
    static final int HELLO = 1;
    static final int OPEN = 2;
    static final int REFUSAL = 3;
    static final int PING = 4;
    static final int PONG = 5;
    static final int MESSAGE = 10;
    static final int ALLOWANCE = 11;
    static final int OFFER = 12;
    static final int ACCEPT = 13;
    static final int CHUNK = 14;
    static final int HOLD = 16;
    static final int RELEASE = 17;
    static final int SYNC = 18;
    static final int SYNCED = 19;
    static final int GOODBYE = 20;
    static final int SUBSCRIBE = 30;
    static final int SUBSCRIBED = 31;
    static final int UNSUBSCRIBE = 32;
    static final int CREDIT = 33;
    static final int NOTICE = 34;
    static final int DEMAND = 37;
    static final int DROPPED = 38;
    static final int FINISH = 39;
    static final int CUT = 53;
    static final int MARKER = 54;
    static final int RULE = 55;

    static final int MAX_LENGTH = 16_384 - 16;

    enum Policy {
        HOLD,
        DROP_OLDEST,
        LATEST,
        FAIL,
        GROUP,
        KEYED_GROUP,
        RESPONDER
    }

    enum Kind {
        PUBLISH,
        GAP,
        REQUEST,
        STREAM_REQUEST,
        ACCEPTED,
        REPLY,
        COMPLETE,
        ERROR,
        NO_RESPONDER,
        RESPONDER_LOST,
        DEMAND,
        CANCEL
    }

    enum Trouble {
        NONE,
        GAP,
        STALLED,
        LIMIT,
        OVERFLOW,
        FINISHED
    }

    private Records() {}

    static ByteBuffer buffer(int length) {
        return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    }

    static ByteBuffer of(int type, int blockLength, Consumer<ByteBuffer> fixed, byte[]... variable) {
        byte[] tail = join(variable);
        ByteBuffer record = buffer(4 + blockLength + tail.length);
        fixed.accept(record.putShort((short) record.capacity()).put((byte) type).put((byte) blockLength));
        return record.put(4 + blockLength, tail).clear();
    }

    static ByteBuffer ofInt(int type, int value) {
        return of(type, 4, out -> out.putInt(4, value));
    }

    static ByteBuffer ofLong(int type, long value) {
        return of(type, 8, out -> out.putLong(4, value));
    }

    static ByteBuffer hello(long clientId, String name) {
        return of(
                HELLO,
                25,
                out -> out.putInt(4, 0x54464557)
                        .putShort(8, (short) 1)
                        .putShort(10, (short) 1)
                        .put(12, (byte) 1)
                        .putLong(13, clientId)
                        .putInt(21, 1 << 30),
                utf8(name),
                utf8(""));
    }

    /** A buffer, for the policies that have one, takes two messages. */
    static ByteBuffer subscribe(int id, int credit, Policy policy, String pattern, String group) {
        return of(
                SUBSCRIBE,
                25,
                out -> out.putInt(4, id)
                        .putInt(8, credit)
                        .put(12, (byte) policy.ordinal())
                        .putInt(13, 2)
                        .putInt(17, 1 << 20)
                        .putLong(21, id),
                utf8(pattern),
                utf8(group));
    }

    static ByteBuffer credit(int id, int bytes) {
        return of(CREDIT, 8, out -> out.putInt(4, id).putInt(8, bytes));
    }

    static ByteBuffer demand(int id, long taken, long wanted) {
        return of(DEMAND, 20, out -> out.putInt(4, id).putLong(8, taken).putLong(16, wanted));
    }

    /** An empty list of 8-byte rows takes the place of a field of two zeros. */
    static ByteBuffer cut(long moveId, long clientId, long key) {
        return of(CUT, 24, out -> out.putLong(4, moveId).putLong(12, clientId).putLong(20, key), new byte[2])
                .putShort(28, (short) 8);
    }

    /** A request has a minute. */
    static ByteBuffer message(Kind kind, long from, long target, long callId, String subject, byte[]... payloads) {
        int timeoutMs = kind == Kind.REQUEST || kind == Kind.STREAM_REQUEST ? 60_000 : 0;
        return of(
                MESSAGE,
                41,
                out -> out.putLong(4, target)
                        .putLong(12, from)
                        .putLong(28, callId)
                        .putInt(36, timeoutMs)
                        .put(44, (byte) kind.ordinal()),
                utf8(subject),
                join(payloads));
    }

    static int type(ByteBuffer record) {
        return record.get(2) & 0xFF;
    }

    /** A record's variable field, counted from 0. */
    static byte[] field(ByteBuffer record, int index) {
        return split(record.array(), 4 + (record.get(3) & 0xFF))[index];
    }

    static String text(ByteBuffer record, int index) {
        return new String(field(record, index), UTF_8);
    }

    static Kind kind(ByteBuffer message) {
        return Kind.values()[message.get(44)];
    }

    static Trouble trouble(ByteBuffer notice) {
        return Trouble.values()[notice.get(8)];
    }

    static byte[][] payloads(ByteBuffer message) {
        return split(field(message, 1), 0);
    }

    static int cost(ByteBuffer message) {
        int subjectLength = field(message, 0).length;
        int cost = 0;
        for (byte[] payload : payloads(message)) {
            cost += 147 + subjectLength + payload.length;
        }
        return cost;
    }

    static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }

    /** Each part behind its length. */
    static byte[] join(byte[]... parts) {
        ByteBuffer out =
                buffer(Arrays.stream(parts).mapToInt(part -> 2 + part.length).sum());
        for (byte[] part : parts) {
            out.putShort((short) part.length).put(part);
        }
        return out.array();
    }

    private static byte[][] split(byte[] joined, int start) {
        var parts = new ArrayList<byte[]>();
        ByteBuffer in = ByteBuffer.wrap(joined).order(ByteOrder.LITTLE_ENDIAN).position(start);
        while (in.hasRemaining()) {
            var part = new byte[in.getChar()];
            in.get(part);
            parts.add(part);
        }
        return parts.toArray(byte[][]::new);
    }
}
