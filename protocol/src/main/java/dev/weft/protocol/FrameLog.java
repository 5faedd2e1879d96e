package dev.weft.protocol;

import dev.weft.fabric.Link;
import dev.weft.protocol.sbe.FrameHeaderEncoder;
import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The frames of one direction of a session, from the oldest that may have to be sent again to the one being filled.
 *
 * <pre>
 * head            unsent          open             tail
 *  | sent, kept    | sealed        | being filled   |      each frame: int length, frame header, records
 * </pre>
 */
final class FrameLog {
    private static final int PREFIX_LENGTH = Integer.BYTES;
    private static final int FULL_FRAME = PREFIX_LENGTH + Link.MAX_FRAME_LENGTH;

    private final FrameHeaderEncoder header = new FrameHeaderEncoder();
    private final UnsafeBuffer buffer = new UnsafeBuffer(new byte[2 * FULL_FRAME]);
    private int head;
    private int unsent;
    private int open;
    private int tail;
    private long headSequence = 1;
    private long unsentSequence = 1;
    private long highestSent;
    private long edition;

    UnsafeBuffer buffer() {
        return buffer;
    }

    /** The bytes kept, sent or not. */
    int size() {
        return tail - head;
    }

    boolean hasUnsent() {
        return unsent != tail;
    }

    long highestSent() {
        return highestSent;
    }

    /** Whether a record of this length can join the frame that is being filled, or start one. */
    boolean fits(int recordLength) {
        return tail - open + recordLength <= FULL_FRAME;
    }

    /** Makes room for a record, in a new frame if it does not fit, and returns its offset in the buffer. */
    int append(int recordLength) {
        if (!fits(recordLength)) {
            seal();
        }
        if (tail == open) {
            makeRoomForFrame();
            tail += PREFIX_LENGTH + Wire.FRAME_HEADER_LENGTH;
        }
        int offset = tail;
        tail += recordLength;
        edition++;
        return offset;
    }

    /** A number that changes when a record is added or a frame is sealed. Until then the last record can grow. */
    long edition() {
        return edition;
    }

    /** Makes the last record longer by bytes that {@link #fits}, and returns their offset. */
    int extend(int length) {
        tail += length;
        return tail - length;
    }

    /** Offers frames until the link is full. The open frame goes last, and stays open to grow if it is refused. */
    int transmit(Link link, long acknowledged) {
        int frames = 0;
        while (unsent != tail) {
            boolean isOpen = unsent == open;
            int length = isOpen ? tail - open - PREFIX_LENGTH : buffer.getInt(unsent);
            header.wrap(buffer, unsent + PREFIX_LENGTH).sequence(unsentSequence).acknowledged(acknowledged);
            if (!link.offer(buffer, unsent + PREFIX_LENGTH, length)) {
                break;
            }
            if (isOpen) {
                seal();
            }
            unsent += PREFIX_LENGTH + length;
            highestSent = Math.max(highestSent, unsentSequence++);
            frames++;
        }
        return frames;
    }

    /** Forgets the frames up to this one, which must have been sent. */
    void release(long sequence) {
        for (; headSequence <= sequence; headSequence++) {
            head += PREFIX_LENGTH + buffer.getInt(head);
        }
        if (unsentSequence < headSequence) {
            rewind();
        }
        if (head == tail) {
            shiftToStart();
        }
    }

    /** Treats every frame that is still kept as unsent. */
    void rewind() {
        unsent = head;
        unsentSequence = headSequence;
    }

    private void seal() {
        buffer.putInt(open, tail - open - PREFIX_LENGTH);
        open = tail;
        edition++;
    }

    private void makeRoomForFrame() {
        if (tail + FULL_FRAME <= buffer.capacity()) {
            return;
        }
        // Shifting only a log that is at most half full keeps the cost under one copy of each byte.
        if (size() + FULL_FRAME > buffer.capacity() / 2) {
            buffer.wrap(Arrays.copyOf(buffer.byteArray(), 2 * buffer.capacity()));
        } else {
            shiftToStart();
        }
    }

    private void shiftToStart() {
        System.arraycopy(buffer.byteArray(), head, buffer.byteArray(), 0, size());
        unsent -= head;
        open -= head;
        tail -= head;
        head = 0;
    }
}
