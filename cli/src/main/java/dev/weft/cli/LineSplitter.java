package dev.weft.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a stream at each LF and leaves every other byte as it is. It reads only when it holds no whole line, so a line is
 * never kept waiting for the next, and it never holds much more than the longest line allowed.
 */
final class LineSplitter {
    private static final int READ_BYTES = 64 * 1024;

    private final InputStream in;
    private final int maxLineBytes;
    private byte[] buffer = new byte[READ_BYTES];
    private int start;
    private int end;
    private long linesRead;
    private boolean ended;

    LineSplitter(InputStream in, int maxLineBytes) {
        this.in = in;
        this.maxLineBytes = maxLineBytes;
    }

    /**
     * The next line without its LF, or null after the last.
     *
     * @throws CommandException if the line is too long
     */
    byte @Nullable [] next() {
        int length = 0;
        while (true) {
            length = endOfLine(start + length) - start;
            if (length > maxLineBytes) {
                throw CommandException.failure("Line " + (linesRead + 1) + " is longer than the broker's limit of "
                        + maxLineBytes + " bytes, so it and the lines after it were not sent."
                        + " Split it, or raise the broker's --max-message.");
            }
            if (start + length < end) {
                return take(length, 1);
            }
            if (ended) {
                return length == 0 ? null : take(length, 0);
            }
            fill();
        }
    }

    private int endOfLine(int from) {
        byte[] bytes = buffer;
        int limit = end;
        int index = from;
        while (index < limit && bytes[index] != '\n') {
            index++;
        }
        return index;
    }

    private byte[] take(int length, int terminatorLength) {
        byte[] line = Arrays.copyOfRange(buffer, start, start + length);
        start += length + terminatorLength;
        linesRead++;
        return line;
    }

    private void fill() {
        if (start > 0) {
            System.arraycopy(buffer, start, buffer, 0, end - start);
            end -= start;
            start = 0;
        } else if (end == buffer.length) {
            buffer = Arrays.copyOf(buffer, (int) Math.min(2L * end, maxLineBytes + 1L));
        }
        try {
            int count = in.read(buffer, end, Math.min(READ_BYTES, buffer.length - end));
            if (count < 0) {
                ended = true;
            } else {
                end += count;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
