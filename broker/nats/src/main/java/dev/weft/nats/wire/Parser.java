package dev.weft.nats.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;

/** A view of the next operation that a client has sent. It keeps nothing between calls, so all connections of a thread share one. */
public final class Parser {
    public static final int MAX_LINE_LENGTH = 4096;

    private static final int MAX_ARGUMENTS = 4;
    private static final int MAX_DIGITS = 18;
    private static final int LONGEST_NAME = 7;
    private static final int LOWER_CASE = 0x20;
    private static final Operation[] OPERATIONS = Operation.values();

    private final int maxPayload;
    private final int[] starts = new int[MAX_ARGUMENTS];
    private final int[] ends = new int[MAX_ARGUMENTS];
    private Operation operation = Operation.PING;
    private byte[] array = {};
    private int arguments;
    private int length;
    private int bodyAt;
    private int headersLength;
    private int bodyLength;

    /** The most frequent come first. Those with no arguments ignore the rest of their line. */
    public enum Operation {
        PUB("pub", 2, 3),
        HPUB("hpub", 3, 4),
        SUB("sub", 2, 3),
        UNSUB("unsub", 1, 2),
        PING("ping", 0, 0),
        PONG("pong", 0, 0),
        /** Its one argument is the rest of its line. */
        CONNECT("connect", 0, 0),
        OK("+ok", 0, 0);

        @SuppressWarnings("ImmutableEnumChecker") // never changed
        private final byte[] word;

        private final int fewest;
        private final int most;

        Operation(String word, int fewest, int most) {
            this.word = word.getBytes(US_ASCII);
            this.fewest = fewest;
            this.most = most;
        }
    }

    public Parser(int maxPayload) {
        this.maxPayload = maxPayload;
    }

    /** Returns whether a whole operation begins the bytes. Throws a {@link Violation} as soon as they can be none. */
    public boolean next(byte[] bytes, int from, int limit) {
        array = bytes;
        length = 0;
        int searchLimit = Math.min(limit, from + LONGEST_NAME + MAX_LINE_LENGTH + 2);
        int lineEnd = LineBreaks.find(bytes, from, searchLimit);
        while (lineEnd < searchLimit && bytes[lineEnd] != '\n') {
            lineEnd++;
        }
        if (lineEnd == searchLimit && limit - from <= LONGEST_NAME) {
            return false;
        }
        int at = readOperation(from, lineEnd);
        int textEnd = bytes[lineEnd - 1] == '\r' ? lineEnd - 1 : lineEnd;
        if (textEnd - at > MAX_LINE_LENGTH + 1 || (lineEnd == searchLimit && searchLimit < limit)) {
            throw new Violation(Failure.LINE_TOO_LONG, "a line has over " + MAX_LINE_LENGTH + " bytes");
        } else if (lineEnd == searchLimit) {
            return false;
        }
        readArguments(at, textEnd);
        bodyAt = lineEnd + 1;
        length = bodyAt - from;
        return (operation != Operation.PUB && operation != Operation.HPUB) || readBody(limit);
    }

    public Operation operation() {
        return operation;
    }

    /** Of the operation with its message, even if that is not all there. It is zero until its line is whole. */
    public int length() {
        return length;
    }

    /** Without the sizes of a message. */
    public int arguments() {
        return arguments;
    }

    public Bytes argument(int index) {
        return new Bytes(array, starts[index], ends[index] - starts[index]);
    }

    /** It is negative unless that is a number. */
    public long number(int index) {
        long number = ends[index] - starts[index] > MAX_DIGITS ? -1 : 0;
        for (int i = starts[index]; i < ends[index] && number >= 0; i++) {
            number = array[i] >= '0' && array[i] <= '9' ? 10 * number + array[i] - '0' : -1;
        }
        return number;
    }

    /** Its headers are a NATS header block, if it has any. */
    public Slice message() {
        return new Slice(array, bodyAt, bodyLength, headersLength);
    }

    /** Returns where its name ends. */
    private int readOperation(int from, int lineEnd) {
        for (Operation each : OPERATIONS) {
            int end = from + each.word.length;
            int at = from;
            while (at < end && at < lineEnd && lower(array[at]) == each.word[at - from]) {
                at++;
            }
            if (at == end && (each.most == 0 || (at < lineEnd && isBlank(array[at])))) {
                operation = each;
                return end;
            }
        }
        throw new Violation(Failure.UNKNOWN_OPERATION, "a line begins with no operation of NATS");
    }

    private void readArguments(int from, int end) {
        starts[0] = from;
        ends[0] = end;
        arguments = 0;
        for (int at = from; at < end && operation.most > 0; at++) {
            if (isBlank(array[at])) {
                continue;
            } else if (arguments == operation.most) {
                throw new Violation(Failure.MALFORMED, operation + " has too many arguments");
            }
            starts[arguments] = at;
            while (at < end && !isBlank(array[at])) {
                at++;
            }
            ends[arguments++] = at;
        }
        if (arguments < operation.fewest) {
            throw new Violation(Failure.MALFORMED, operation + " has too few arguments");
        }
    }

    private boolean readBody(int limit) {
        long total = number(--arguments);
        long headers = operation == Operation.HPUB ? number(--arguments) : 0;
        if (headers < 0 || total < headers) {
            throw new Violation(
                    Failure.MALFORMED, "the size of a message is no number, or less than that of its headers");
        } else if (total > maxPayload) {
            throw new Violation(
                    Failure.PAYLOAD_TOO_LARGE,
                    "a message has " + total + " bytes, and the limit is " + maxPayload
                            + ". Split it, or raise nats-max-payload");
        }
        headersLength = (int) headers;
        bodyLength = (int) total;
        length += bodyLength + 2;
        if (limit - bodyAt < bodyLength + 2) {
            return false;
        } else if (array[bodyAt + bodyLength] != '\r' || array[bodyAt + bodyLength + 1] != '\n') {
            throw new Violation(Failure.UNKNOWN_OPERATION, "a message is not as long as its line says");
        }
        return true;
    }

    private static int lower(byte letter) {
        return letter >= 'A' && letter <= 'Z' ? letter | LOWER_CASE : letter;
    }

    private static boolean isBlank(byte next) {
        return next <= ' ' && (next == ' ' || next == '\t' || next == '\r');
    }
}
