package dev.weft.cli.omx;

import dev.weft.cli.CommandException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The bytes of a capture, from a file or a pipe, and the errors that name a place in it. */
final class CaptureInput {
    /** The longest record or block, and so all that is held of a file at once. */
    static final int MAX_RECORD_LENGTH = 16 * 1024 * 1024;

    private static final int BUFFER_BYTES = 64 * 1024;

    private final InputStream in;
    private final String name;
    private long position;

    /** Takes, as {@code name}, how to begin a sentence about it. */
    CaptureInput(InputStream in, String name) {
        this.in = new BufferedInputStream(in, BUFFER_BYTES);
        this.name = name;
    }

    /** Looks at the next bytes, of which there are fewer at the end. */
    byte[] peek(int length) {
        try {
            in.mark(length);
            byte[] bytes = in.readNBytes(length);
            in.reset();
            return bytes;
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    boolean isAtEnd() {
        return peek(1).length == 0;
    }

    /** Whether the next read may have to wait, as it does for a capture that is being made. */
    boolean isDry() {
        try {
            return in.available() == 0;
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    ByteBuffer read(long length, ByteOrder order) {
        if (length > MAX_RECORD_LENGTH) {
            throw damaged("a record claims " + length + " bytes, and the limit is " + MAX_RECORD_LENGTH);
        }
        byte[] bytes;
        try {
            bytes = in.readNBytes((int) length);
        } catch (IOException e) {
            throw unreadable(e);
        }
        position += bytes.length;
        if (bytes.length < length) {
            throw failure("is cut short: it ends inside a record, after " + position
                    + " bytes. Stop the capture before reading it, or copy it again.");
        }
        return ByteBuffer.wrap(bytes).order(order);
    }

    CommandException damaged(String how) {
        return failure("is damaged before byte " + position + ": " + how + ". Copy or capture it again.");
    }

    CommandException notEthernet(int linkType) {
        return failure("has link type " + linkType + ", not Ethernet. Capture on one Ethernet interface, as in"
                + " 'tcpdump -i eth0 -w FILE', and not on 'any'.");
    }

    CommandException failure(String predicate) {
        return CommandException.failure(name + " " + predicate);
    }

    private CommandException unreadable(IOException e) {
        return CommandException.failure(name + " cannot be read: " + e.getMessage() + ". Check it and try again.", e);
    }
}
