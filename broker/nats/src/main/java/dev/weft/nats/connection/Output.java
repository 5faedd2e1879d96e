package dev.weft.nats.connection;

import dev.weft.nats.transport.Transport;
import dev.weft.nats.wire.HeaderBlock;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;
import org.jspecify.annotations.Nullable;

/** What waits to be written to one client. Once it is shut, or its stream has failed, it takes nothing more. */
final class Output {
    private static final byte[] MSG = HeaderBlock.ascii("MSG ");
    private static final byte[] CRLF = HeaderBlock.ascii("\r\n");
    private static final int ROOM_FOR_THE_REST_OF_A_LINE = 40;

    /** While more waits for the socket, nothing more is asked for. */
    private static final int HIGH_MARK = 32 * 1024;

    boolean hasHeaders;

    private final ByteQueue queue;
    private final ByteWriter block;
    private boolean isShut;
    private long written;

    Output(Shared shared) {
        queue = new ByteQueue(shared.spares, shared.memory);
        block = shared.outbound;
    }

    int size() {
        return queue.size();
    }

    boolean isBacklogged() {
        return size() > HIGH_MARK;
    }

    boolean isLarge() {
        return queue.isLarge();
    }

    boolean isShut() {
        return isShut;
    }

    /** How many bytes have ever left. */
    long written() {
        return written;
    }

    void line(byte[] line) {
        if (!isShut) {
            queue.put(line);
        }
    }

    /** The message has Weft's headers. Returns the length that it has in NATS's form. */
    int message(Bytes subject, byte[] sid, @Nullable Bytes reply, Slice message) {
        if (isShut) {
            return 0;
        }
        block.truncate(0);
        if (hasHeaders && message.headersLength() > 0) {
            HeaderBlock.toNats(message.headers(), block);
        }
        int total = block.length() + message.payloadLength();
        queue.ensure(ROOM_FOR_THE_REST_OF_A_LINE
                + subject.length()
                + sid.length
                + (reply == null ? 0 : reply.length())
                + total);
        if (block.length() > 0) {
            queue.append('H');
        }
        queue.append(MSG, 0, MSG.length);
        word(subject);
        word(Bytes.of(sid));
        if (reply != null) {
            word(reply);
        }
        if (block.length() > 0) {
            queue.appendNumber(block.length());
            queue.append(' ');
        }
        queue.appendNumber(total);
        queue.append(CRLF, 0, CRLF.length);
        queue.append(block.array(), 0, block.length());
        queue.append(message.array(), message.payloadOffset(), message.payloadLength());
        queue.append(CRLF, 0, CRLF.length);
        return total;
    }

    /** What waits is still written. */
    void shut() {
        isShut = true;
    }

    void discard() {
        shut();
        queue.clear();
    }

    /** Writes what the stream takes. */
    void flush(Transport transport) {
        for (int count = 1; count > 0 && queue.size() > 0; ) {
            count = transport.write(queue.array, queue.start, queue.size());
            if (count < 0) {
                discard();
            } else {
                queue.start += count;
                written += count;
            }
        }
        queue.rest();
    }

    private void word(Bytes text) {
        queue.append(text.array(), text.offset(), text.length());
        queue.append(' ');
    }
}
