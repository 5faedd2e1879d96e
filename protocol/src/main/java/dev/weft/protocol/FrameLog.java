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
 *
 * They lie in a ring, each in one piece, and move only when the ring grows.
 */
final class FrameLog {
    private static final int PREFIX_LENGTH = Integer.BYTES;
    private static final int FULL_FRAME = PREFIX_LENGTH + Link.MAX_FRAME_LENGTH;

    private static final int NOT_WRAPPED = -1;

    /** A log begins with so little, which is all that an idle session needs. Until it outgrows that, it keeps no room for a full frame. */
    private static final int SMALL = 512;

    private static final byte[] NOTHING = {};

    private final FrameHeaderEncoder header = new FrameHeaderEncoder();
    private final UnsafeBuffer buffer = new UnsafeBuffer(NOTHING);
    private int head;
    private int unsent;
    private int open;
    private int tail;

    /** Where the older frames end, while the newer ones go on from the start of the buffer. */
    private int wrapAt = NOT_WRAPPED;

    private long headSequence = 1;
    private long unsentSequence = 1;
    private long highestSent;
    private long highestSealed;
    private long edition;
    private long releasedBytes;

    UnsafeBuffer buffer() {
        return buffer;
    }

    /** The bytes kept, sent or not. */
    int size() {
        return wrapAt == NOT_WRAPPED ? tail - head : wrapAt - head + tail;
    }

    /** Of all the frames that it has forgotten. */
    long releasedBytes() {
        return releasedBytes;
    }

    boolean hasUnsent() {
        return unsent != tail;
    }

    long highestSent() {
        return highestSent;
    }

    /** The frame that the last record is in. */
    long highestWritten() {
        return tail == open ? highestSealed : highestSealed + 1;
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
            if (buffer.capacity() > SMALL) {
                makeRoomForFrame();
            }
            tail += PREFIX_LENGTH + Wire.FRAME_HEADER_LENGTH;
        }
        edition++;
        return extend(recordLength);
    }

    /** A number that changes when a record is added or a frame is sealed. Until then the last record can grow. */
    long edition() {
        return edition;
    }

    /** Makes the last record longer by bytes that {@link #fits}, and returns their offset. */
    int extend(int length) {
        tail += length;
        if (tail > buffer.capacity()) {
            buffer.wrap(Arrays.copyOf(buffer.byteArray(), tail <= SMALL ? SMALL : 2 * FULL_FRAME));
        }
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
            unsent = frameAfter(unsent);
            highestSent = Math.max(highestSent, unsentSequence++);
            frames++;
        }
        return frames;
    }

    /** Forgets the frames up to this one, which must have been sent. */
    void release(long sequence) {
        for (; headSequence <= sequence; headSequence++) {
            releasedBytes += buffer.getInt(head);
            head = frameAfter(head);
            wrapAt = head == 0 ? NOT_WRAPPED : wrapAt;
        }
        if (unsentSequence < headSequence) {
            rewind();
        }
        if (head == tail) {
            // A light load then stays on the same few cache lines.
            head = 0;
            unsent = 0;
            open = 0;
            tail = 0;
        }
    }

    /** Lets go of the memory of an empty log. */
    void trim() {
        assert size() == 0;
        buffer.wrap(NOTHING);
    }

    /** Treats every frame that is still kept as unsent. */
    void rewind() {
        unsent = head;
        unsentSequence = headSequence;
    }

    private void seal() {
        highestSealed++;
        buffer.putInt(open, tail - open - PREFIX_LENGTH);
        open = tail;
        edition++;
    }

    private int frameAfter(int sealed) {
        int next = sealed + PREFIX_LENGTH + buffer.getInt(sealed);
        return next == wrapAt ? 0 : next;
    }

    /** The tail never catches up with the head, so the two meet only in an empty log. */
    private void makeRoomForFrame() {
        if (tail + FULL_FRAME <= (wrapAt == NOT_WRAPPED ? buffer.capacity() : head - 1)) {
            return;
        }
        if (wrapAt == NOT_WRAPPED && FULL_FRAME < head) {
            wrapAt = tail;
            unsent = unsent == tail ? 0 : unsent;
            tail = 0;
        } else {
            grow();
        }
        open = tail;
    }

    private void grow() {
        int size = size();
        int older = wrapAt == NOT_WRAPPED ? size : wrapAt - head;
        var larger = new byte[2 * Math.max(FULL_FRAME, buffer.capacity())];
        buffer.getBytes(head, larger, 0, older);
        buffer.getBytes(0, larger, older, size - older);
        buffer.wrap(larger);
        unsent = unsent >= head ? unsent - head : older + unsent;
        head = 0;
        tail = size;
        wrapAt = NOT_WRAPPED;
    }
}
