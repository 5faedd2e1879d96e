package dev.weft.broker.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Policy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Makes records from a fuzzer's input. They are well formed, and their few ids and names meet each other often. */
final class Forger {
    /**
     * The type of a record, and its fields. Fixed ones: {@code i} and {@code l} are small numbers of 32 and 64 bits, {@code
     * n} is a size, {@code f} a flag, {@code o} a policy and {@code g} a group's id. Variable ones: {@code P} is a pattern,
     * {@code G} a group, {@code U} a URL, {@code E} an envelope, {@code B} a chunk and {@code L} a list of peers.
     */
    private record Layout(int type, String fields) {}

    private static final List<Layout> OF_BOTH = List.of(
            new Layout(11, "n"), // Allowance
            new Layout(12, "inE"), // Offer
            new Layout(13, "i"), // Accept
            new Layout(14, "iB"), // Chunk
            new Layout(15, "i"), // Withdraw
            new Layout(18, "l"), // Sync
            new Layout(20, "f"), // Goodbye
            new Layout(53, "lllL"), // Cut
            new Layout(70, "lilllli"), // Resume
            new Layout(82, "ll"), // Sighting
            new Layout(56, "P"), // Denied
            new Layout(57, "")); // Inspect
    private static final List<Layout> OF_CLIENTS = List.of(
            new Layout(30, "inonnlPG"), // Subscribe
            new Layout(32, "il"), // Unsubscribe
            new Layout(33, "in"), // Credit
            new Layout(35, ""), // ListPeers
            new Layout(37, "ill"), // Demand
            new Layout(39, "i"), // Finish
            new Layout(50, "l"), // Watch
            new Layout(51, ""), // Leave
            new Layout(72, "llf"), // Checkpoint
            new Layout(52, "l")); // Settle
    private static final List<Layout> OF_PEERS = List.of(
            new Layout(16, "lnP"), // Hold
            new Layout(17, "l"), // Release
            new Layout(19, "l"), // Synced
            new Layout(40, "fP"), // Interest
            new Layout(41, "folPG"), // Membership
            new Layout(42, "giii"), // Room
            new Layout(43, "g"), // GroupStalled
            new Layout(44, "lf"), // Presence
            new Layout(45, "lf"), // Barrier
            new Layout(46, "lU"), // Address
            new Layout(71, "lifL"), // Resumed
            new Layout(74, "ll"), // Floor
            new Layout(75, "lf"), // Receipt
            new Layout(76, "lgL"), // Claims
            new Layout(77, "lgl"), // Hosted
            new Layout(88, ""), // Fence
            new Layout(87, "l"), // Discharged
            new Layout(78, "lff"), // Departure
            new Layout(80, "gP"), // Ask
            new Layout(81, "glP"), // Missing
            new Layout(83, "glf"), // Backlog
            new Layout(84, "loPG"), // Vacancy
            new Layout(86, "lP"), // Captured
            new Layout(54, "l")); // Marker

    private static final String[] SUBJECTS = {"a", "a.b", "b"};
    private static final String[] PATTERNS = {"a", "a.*", ">", "*"};
    private static final String[] GROUPS = {"", "g"};
    private static final String[] URLS = {"fake://other:1", "fake://0.0.0.0:2", "fake://[::]:3"};
    private static final int[] SIZES = {1, 2, 100, 8000, 16_000, 32_000, 1 << 20, 0, -1, Integer.MAX_VALUE};
    private static final int[] PAYLOAD_LENGTHS = {0, 1, 16, 100, 8000, 16_000};
    private static final long[] EXTREMES = {-1, 1000, Integer.MAX_VALUE, Long.MAX_VALUE, Long.MIN_VALUE};

    private final FuzzedDataProvider data;

    Forger(FuzzedDataProvider data) {
        this.data = data;
    }

    static ByteBuffer begin(int type) {
        return ByteBuffer.allocate(16_368).order(ByteOrder.LITTLE_ENDIAN).putInt(type << 16);
    }

    /** Ends the fixed fields, and adds the variable ones. */
    static byte[] end(ByteBuffer record, byte[]... variable) {
        record.put(3, (byte) (record.position() - 4));
        for (byte[] field : variable) {
            record.putShort((short) field.length).put(field);
        }
        return Arrays.copyOf(record.putShort(0, (short) record.position()).array(), record.position());
    }

    /** A record other than Message that a peer, or else a client, may send. */
    byte[] control(boolean peer, long senderId) {
        Layout layout = data.pickValue(data.consumeInt(0, 2) == 2 ? OF_BOTH : peer ? OF_PEERS : OF_CLIENTS);
        ByteBuffer record = begin(layout.type);
        var variable = new ArrayList<byte[]>();
        for (char field : layout.fields.toCharArray()) {
            switch (field) {
                case 'i' -> record.putInt((int) number());
                case 'l' -> record.putLong(number());
                case 'n' -> record.putInt(data.pickValue(SIZES));
                case 'f' -> record.put((byte) (data.consumeBoolean() ? 0 : 1));
                case 'o' -> record.put((byte) data.consumeInt(0, 6));
                case 'g' -> record.putLong(groupId());
                case 'P' -> variable.add(pick(PATTERNS));
                case 'G' -> variable.add(pick(GROUPS));
                case 'U' -> variable.add(pick(URLS));
                case 'E' -> variable.add(message(peer, senderId, 1, 0));
                case 'L' -> {
                    return withPeers(end(record));
                }
                default -> variable.add(new byte[data.pickValue(PAYLOAD_LENGTHS)]);
            }
        }
        return end(record, variable.toArray(byte[][]::new));
    }

    byte[] message(boolean peer, long senderId) {
        int length = data.pickValue(PAYLOAD_LENGTHS);
        return message(peer, senderId, data.consumeBoolean() ? Math.max(1, 16_000 / (length + 150)) : 1, length);
    }

    private byte[] message(boolean peer, long senderId, int count, int length) {
        int kind = count > 1 || data.consumeBoolean() ? 0 : data.consumeInt(0, 11);
        boolean direct = kind > 3;
        long target = direct ? number() : peer && count == 1 && data.consumeBoolean() ? groupId() : 0;
        ByteBuffer payloads = ByteBuffer.allocate(count * (2 + length)).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < count; i++) {
            payloads.putShort(i * (2 + length), (short) length);
        }
        ByteBuffer record = begin(10)
                .putLong(target)
                .putLong(peer ? number() : senderId)
                .putLong(length)
                .putLong(kind != 0 ? number() : peer ? MessageNumber.callId(number(), (int) number()) : 0)
                .putInt((int) number())
                .putInt(length == 16 ? 8 : 0)
                .put((byte) kind);
        return end(record, direct ? new byte[0] : pick(SUBJECTS), payloads.array());
    }

    private byte[] withPeers(byte[] record) {
        int count = data.consumeInt(0, 2);
        ByteBuffer whole = ByteBuffer.allocate(record.length + 4 + count * Long.BYTES);
        whole.order(ByteOrder.LITTLE_ENDIAN).put(record).putShort(0, (short) whole.capacity());
        whole.putShort((short) Long.BYTES).putShort((short) count);
        while (whole.hasRemaining()) {
            whole.putLong(number());
        }
        return whole.array();
    }

    private long groupId() {
        return new Terms(pick(PATTERNS), Policy.get((short) data.consumeInt(4, 6)), pick(GROUPS), 0, 1, 1).groupId();
    }

    private long number() {
        int choice = data.consumeInt(0, 63);
        return choice < 64 - EXTREMES.length ? (choice + 1) % 4 : EXTREMES[63 - choice];
    }

    private byte[] pick(String[] texts) {
        return data.pickValue(texts).getBytes(UTF_8);
    }
}
