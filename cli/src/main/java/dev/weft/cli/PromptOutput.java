package dev.weft.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Consumer;

/**
 * Gathers small records into few writes, yet keeps none waiting for more than a moment. A write blocks its caller for as
 * long as the reader takes, which is what slows a publisher down to the reader's pace.
 */
final class PromptOutput implements AutoCloseable {
    /** A full pipe makes room a page at a time, so a larger write would hide a slow reader's progress. */
    static final int PIECE_BYTES = 4096;

    private static final int LARGE_PIECE_BYTES = 64 * 1024;
    private static final long LINGER_MS = 2;

    private final OutputStream out;
    private final Consumer<IOException> onFailure;
    private final byte[] buffer = new byte[PIECE_BYTES];
    private int size;
    private boolean flusherWaits;
    private boolean closed;

    private PromptOutput(OutputStream out, Consumer<IOException> onFailure) {
        this.out = out;
        this.onFailure = onFailure;
    }

    /** The first write that fails is reported, on any thread, and closes the output. */
    static PromptOutput open(OutputStream out, Consumer<IOException> onFailure) {
        var output = new PromptOutput(out, onFailure);
        Thread.ofPlatform().name("weft-output").daemon().start(output::flushUntilClosed);
        return output;
    }

    /** Writes a whole record, or nothing if the output is closed. */
    synchronized void write(byte[] bytes, boolean newline) {
        int length = bytes.length + (newline ? 1 : 0);
        if (length > PIECE_BYTES - size) {
            flush();
        }
        if (length > PIECE_BYTES) {
            send(bytes, bytes.length);
        } else {
            System.arraycopy(bytes, 0, buffer, size, bytes.length);
            size += bytes.length;
        }
        if (newline) {
            buffer[size++] = '\n';
        }
        if (flusherWaits) {
            flusherWaits = false;
            notifyAll();
        }
    }

    /** Writes out what has been gathered. */
    synchronized void flush() {
        send(buffer, size);
        size = 0;
    }

    /** Writes out what has been gathered. The stream itself stays open. */
    @Override
    public synchronized void close() {
        flush();
        closed = true;
        notifyAll();
    }

    private synchronized void flushUntilClosed() {
        try {
            while (!closed) {
                if (size == 0) {
                    flusherWaits = true;
                    wait();
                } else {
                    wait(LINGER_MS);
                    flush();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** In pieces, because the JDK copies each write whole into native memory. */
    private void send(byte[] bytes, int length) {
        try {
            for (int offset = 0; offset < length && !closed; offset += LARGE_PIECE_BYTES) {
                out.write(bytes, offset, Math.min(LARGE_PIECE_BYTES, length - offset));
            }
        } catch (IOException e) {
            closed = true;
            onFailure.accept(e);
        }
    }
}
