package dev.weft.protocol.stream;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the headers of a message that a store acts on, in one pass. Those whose names begin with a colon are options of the publish, which
 * receivers do not see. Their numbers are in decimal. One object reads one message after another.
 */
@SuppressWarnings("EnumOrdinal") // an index that is never stored
public final class StoreHeaders {
    public static final String ID = "weft-id";
    public static final String KEY = "key";
    public static final int MAX_ID_LENGTH = 128;
    public static final long ABSENT = -1;
    public static final long MAX_NUMBER = 999_999_999_999_999_999L;

    private static final byte[] ID_NAME = ID.getBytes(US_ASCII);
    private static final byte[] KEY_NAME = KEY.getBytes(US_ASCII);
    private static final Option[] OPTIONS = Option.values();
    private static final int MAX_DIGITS = 18;
    private static final int REPLACEMENT = 0xFFFD;

    private final long[] values = new long[OPTIONS.length];
    private byte[] array = {};
    private int idAt;
    private int keyAt;
    private boolean hasOptions = true;

    public enum Option {
        /** The message goes after so many ms. */
        TTL(":ttl"),
        /** It enters the stream after so many ms. */
        DELAY(":delay"),
        /** It enters the stream at this time, in ms since 1970. */
        AT(":at"),
        /** It is stored only if this is the stream's last sequence number. */
        EXPECT(":expect"),
        /** Likewise for the newest message of its subject, with zero for none. */
        EXPECT_SUBJECT(":expect-subject"),
        /** The earlier messages of its subject go. */
        ROLL_UP(":roll-up"),
        /** Only one consumer gets it. It is taken only on {@link StreamSubjects#MANAGE}. */
        FOR(":for");

        public final String header;

        @SuppressWarnings("ImmutableEnumChecker") // never changed
        private final byte[] bytes;

        Option(String header) {
            this.header = header;
            bytes = header.getBytes(US_ASCII);
        }
    }

    /** Is given where the lengths of a header's name and value are. */
    @FunctionalInterface
    private interface Visitor {
        void visit(int nameAt, int valueAt);
    }

    private final Visitor finder = this::find;

    /** What is wrong with an id that is not too long, if different messages could share it by accident. It follows the header's name. */
    public static @Nullable String problemOfId(String id) {
        if (id.codePoints()
                .allMatch(c -> Character.isSpaceChar(c)
                        || Character.isISOControl(c)
                        || Character.getType(c) == Character.FORMAT)) {
            return "is blank, which would make all such messages repeats of the first. Give each its own, or leave it out.";
        }
        return id.codePoints().anyMatch(c -> c == REPLACEMENT || Character.getType(c) == Character.SURROGATE)
                ? "is not valid Unicode, so different ids would become the same. Write raw bytes as hex, and check the locale."
                : null;
    }

    /** One header, encoded. */
    public static byte[] encode(String name, String value) {
        byte[] text = value.getBytes(UTF_8);
        return new ByteWriter(64)
                .putShort(name.length())
                .put(name.getBytes(US_ASCII))
                .putShort(text.length)
                .put(text)
                .toArray();
    }

    /** The message without the options that concern its way into the stream. */
    public static Slice admitted(Slice message) {
        return keeping(message, Set.of(Option.TTL, Option.ROLL_UP));
    }

    public static Slice withoutOptions(Slice message) {
        return keeping(message, Set.of());
    }

    private static Slice keeping(Slice message, Set<Option> kept) {
        byte[] array = message.array();
        var out = new ByteWriter(message.length());
        forEach(message, (nameAt, valueAt) -> {
            Option option = optionAt(array, nameAt);
            if (option == null || kept.contains(option)) {
                out.put(array, nameAt, end(array, valueAt) - nameAt);
            }
        });
        int headersLength = out.length();
        out.put(array, message.payloadOffset(), message.payloadLength());
        return new Slice(out.array(), 0, out.length(), headersLength);
    }

    public StoreHeaders read(Slice message) {
        array = message.array();
        idAt = -1;
        keyAt = -1;
        if (hasOptions) {
            hasOptions = false;
            Arrays.fill(values, ABSENT);
        }
        forEach(message, finder);
        return this;
    }

    /** {@link #ABSENT} if it is not there, or is no number. */
    public long get(Option option) {
        return values[option.ordinal()];
    }

    public boolean hasOptions() {
        return hasOptions;
    }

    public boolean has(Option option) {
        return get(option) != ABSENT;
    }

    /** Whether it waits for its time, or is for one consumer. */
    public boolean isHidden() {
        return hasOptions && (has(Option.DELAY) || has(Option.AT) || has(Option.FOR));
    }

    /** A bad id counts as none. */
    public @Nullable Bytes id() {
        Bytes id = valueAt(idAt);
        if (id == null || id.length() > MAX_ID_LENGTH) {
            return null;
        }
        boolean isPlain = id.length() > 0;
        for (int i = id.offset(); i < id.limit(); i++) {
            isPlain &= array[i] > ' ' && array[i] < 0x7F;
        }
        return isPlain || problemOfId(new String(array, id.offset(), id.length(), UTF_8)) == null ? id : null;
    }

    public @Nullable Bytes key() {
        return valueAt(keyAt);
    }

    private @Nullable Bytes valueAt(int at) {
        return at < 0 ? null : new Bytes(array, at + Short.BYTES, ByteReader.shortAt(array, at));
    }

    private void find(int nameAt, int valueAt) {
        if (isName(array, nameAt, ID_NAME)) {
            idAt = valueAt;
        } else if (isName(array, nameAt, KEY_NAME)) {
            keyAt = valueAt;
        } else {
            Option option = optionAt(array, nameAt);
            if (option != null) {
                hasOptions = true;
                values[option.ordinal()] = numberAt(valueAt);
            }
        }
    }

    private long numberAt(int at) {
        int length = ByteReader.shortAt(array, at);
        long number = length == 0 || length > MAX_DIGITS ? ABSENT : 0;
        for (int i = at + Short.BYTES; number != ABSENT && i < at + Short.BYTES + length; i++) {
            number = array[i] >= '0' && array[i] <= '9' ? 10 * number + array[i] - '0' : ABSENT;
        }
        return number;
    }

    /** A header that runs past the end is left out. */
    private static void forEach(Slice message, Visitor visitor) {
        byte[] array = message.array();
        int limit = message.payloadOffset();
        for (int at = message.offset(); at + Short.BYTES <= limit; ) {
            int valueAt = end(array, at);
            if (valueAt + Short.BYTES > limit || end(array, valueAt) > limit) {
                return;
            }
            visitor.visit(at, valueAt);
            at = end(array, valueAt);
        }
    }

    private static @Nullable Option optionAt(byte[] array, int nameAt) {
        for (int i = 0; array[nameAt + Short.BYTES] == ':' && i < OPTIONS.length; i++) {
            if (isName(array, nameAt, OPTIONS[i].bytes)) {
                return OPTIONS[i];
            }
        }
        return null;
    }

    private static boolean isName(byte[] array, int at, byte[] name) {
        return ByteReader.shortAt(array, at) == name.length
                && Arrays.equals(array, at + Short.BYTES, end(array, at), name, 0, name.length);
    }

    private static int end(byte[] array, int at) {
        return at + Short.BYTES + ByteReader.shortAt(array, at);
    }
}
