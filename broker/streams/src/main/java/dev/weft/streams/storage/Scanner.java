package dev.weft.streams.storage;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.weft.protocol.stream.Block;
import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/** Walks the blocks in a stream's segment files. It passes over what fails its checksum, and remembers where. */
final class Scanner {
    private static final int MAX_FRAME_LENGTH = StreamExtent.FRAME_HEADER_LENGTH + Block.MAX_LENGTH;

    /** The present one, which is good until the next step. */
    final Block block = new Block();

    private final Path archives;
    private final List<StreamExtent> parts;
    private final ByteBuffer window;
    private long windowStart;
    private long windowEnd;
    private long position;
    private long blockPosition;
    private @Nullable String damage;

    /** The list is the stream's own, so the scanner sees it grow. */
    Scanner(Path archives, List<StreamExtent> parts, long position, int windowLength) {
        this.archives = archives;
        this.parts = parts;
        this.position = position;
        window = ByteBuffer.allocate(Math.max(MAX_FRAME_LENGTH, windowLength)).order(LITTLE_ENDIAN);
    }

    /** Just past the present block. */
    long position() {
        return position;
    }

    long blockPosition() {
        return blockPosition;
    }

    /** The file and offset at which the last step first met damage, if it did. */
    @Nullable
    String damage() {
        return damage;
    }

    /** Whether what lies at the position was ever written. */
    boolean isAtBlank(StreamExtent part) throws IOException {
        int at = load(part);
        return window.getLong(at) == 0 && window.getLong(at + StreamExtent.FRAME_HEADER_LENGTH) == 0;
    }

    /** Goes on to the next whole block, and returns whether there is one. */
    boolean next() throws IOException {
        return next(true);
    }

    /** Like {@link #next}, but stops at damage. */
    boolean nextUndamaged() throws IOException {
        return next(false);
    }

    private boolean next(boolean passesDamage) throws IOException {
        damage = null;
        for (StreamExtent part = partAhead(); part != null; part = partAhead()) {
            int at = load(part);
            int limit = (int) (windowEnd - windowStart);
            int inTerm = (int) (position % StreamExtent.TERM_LENGTH);
            // Behind damage the frame's header must fit too, since a payload may look like a block.
            boolean isFrame = window.getInt(at + DataHeaderFlyweight.TERM_OFFSET_FIELD_OFFSET) == inTerm;
            if ((isFrame || damage == null)
                    && block.tryWrap(window.array(), at + StreamExtent.FRAME_HEADER_LENGTH, limit)) {
                blockPosition = position;
                position += BitUtil.align(
                        StreamExtent.FRAME_HEADER_LENGTH + block.length(), FrameDescriptor.FRAME_ALIGNMENT);
                return true;
            }
            if (isFrame
                    && window.getShort(at + HeaderFlyweight.TYPE_FIELD_OFFSET) == HeaderFlyweight.HDR_TYPE_PAD
                    && window.getInt(at) == StreamExtent.TERM_LENGTH - inTerm) {
                position += StreamExtent.TERM_LENGTH - inTerm;
            } else if (passesDamage) {
                damage = damage != null
                        ? damage
                        : part.segment(archives, position) + " at byte " + part.offsetInSegment(position);
                position += FrameDescriptor.FRAME_ALIGNMENT;
            } else {
                return false;
            }
        }
        return false;
    }

    /** The part that the position is in, after moving that to the start of the next if it is between two. */
    private @Nullable StreamExtent partAhead() {
        StreamExtent found = null;
        for (int i = parts.size() - 1; i >= 0 && parts.get(i).end() > position; i--) {
            found = parts.get(i).end() > parts.get(i).base() ? parts.get(i) : found;
        }
        position = found == null ? position : Math.max(position, found.base());
        return found;
    }

    /** Has the window cover a frame at the position, and returns where that is in it. What the file lacks reads as zeros. */
    private int load(StreamExtent part) throws IOException {
        long limit = Math.min(part.end(), position - position % StreamExtent.TERM_LENGTH + StreamExtent.TERM_LENGTH);
        if (position < windowStart || Math.min(limit, position + MAX_FRAME_LENGTH) > windowEnd) {
            windowEnd = 0;
            int length = (int) Math.min(window.capacity(), limit - position);
            window.clear().limit(length);
            try (FileChannel file = FileChannel.open(part.segment(archives, position))) {
                file.position(part.offsetInSegment(position));
                while (window.hasRemaining() && file.read(window) >= 0) {
                    // A read may be short.
                }
            } catch (NoSuchFileException e) {
                window.position(0);
            }
            Arrays.fill(window.array(), window.position(), length, (byte) 0);
            window.clear();
            windowStart = position;
            windowEnd = position + length;
        }
        return (int) (position - windowStart);
    }
}
