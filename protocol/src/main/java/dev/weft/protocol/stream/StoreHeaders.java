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
    public static final long ROLL_UP_ALL = 2;
    public static final long MAX_NUMBER = 999_999_999_999_999_999L;

    private static final byte[] ID_NAME = ID.getBytes(US_ASCII);
    private static final byte[] KEY_NAME = KEY.getBytes(US_ASCII);
    private static final Option[] OPTIONS = Option.values();
    private static final int MAX_DIGITS = 18;
    private static final int REPLACEMENT = 0xFFFD;

    /** Where the value of each is, or -1. */
    private final int[] places = new int[OPTIONS.length];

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
        /** A pattern, whose newest message is meant by that in place of its own subject's. */
        EXPECT_OF(":expect-of"),
        /** It is stored only by the stream of this name. */
        EXPECT_STREAM(":expect-stream"),
        /** It is stored only if the stream's last message has this id. */
        EXPECT_ID(":expect-id"),
        /** An id that tells a repeat by itself, whatever the subject and the payload. */
        STRICT_ID(":id"),
        /** The earlier messages of its subject go, or with {@link #ROLL_UP_ALL} all earlier ones. */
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
        return EncodedHeaders.put(new ByteWriter(64), name, value).toArray();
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
                out.put(array, nameAt, EncodedHeaders.skip(array, valueAt) - nameAt);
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
            Arrays.fill(places, -1);
        }
        forEach(message, finder);
        return this;
    }

    /** {@link #ABSENT} if it is not there, or is no number. */
    public long get(Option option) {
        return places[option.ordinal()] < 0 ? ABSENT : numberAt(places[option.ordinal()]);
    }

    /** For an option that is text. */
    public @Nullable Bytes text(Option option) {
        return valueAt(places[option.ordinal()]);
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
        Bytes strict = text(Option.STRICT_ID);
        Bytes id = strict == null ? valueAt(idAt) : strict;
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
        return at < 0 ? null : EncodedHeaders.textAt(array, at);
    }

    private void find(int nameAt, int valueAt) {
        if (EncodedHeaders.isNamed(array, nameAt, ID_NAME)) {
            idAt = valueAt;
        } else if (EncodedHeaders.isNamed(array, nameAt, KEY_NAME)) {
            keyAt = valueAt;
        } else {
            Option option = optionAt(array, nameAt);
            if (option != null) {
                hasOptions = true;
                places[option.ordinal()] = valueAt;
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
        for (int at = message.offset(), end;
                (end = EncodedHeaders.endOf(array, at, message.payloadOffset())) > 0;
                at = end) {
            visitor.visit(at, EncodedHeaders.skip(array, at));
        }
    }

    private static @Nullable Option optionAt(byte[] array, int nameAt) {
        for (int i = 0; array[nameAt + Short.BYTES] == ':' && i < OPTIONS.length; i++) {
            if (EncodedHeaders.isNamed(array, nameAt, OPTIONS[i].bytes)) {
                return OPTIONS[i];
            }
        }
        return null;
    }
}
