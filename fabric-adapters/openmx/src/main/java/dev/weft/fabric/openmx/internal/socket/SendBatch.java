package dev.weft.fabric.openmx.internal.socket;

import dev.weft.fabric.Loggers;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.engine.FrameSink;
import dev.weft.fabric.openmx.internal.wire.Packet;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Gathers frames for one sendmmsg. The kernel reads a long payload where it lies, if that is off the heap. If the socket's buffer fills, the
 * frames that are left keep their place, and get a copy of their payload.
 */
final class SendBatch implements FrameSink {
    private static final System.Logger LOG = Loggers.of(SendBatch.class);
    private static final int MAX_FRAMES = 64;
    private static final int MAX_COPIED_PAYLOAD = 256;

    // An entry of the first buffer is a struct mmsghdr, and one of the second is two struct iovec.
    private static final int MESSAGE_LENGTH = 64;
    private static final int MSG_IOV = 16;
    private static final int MSG_IOVLEN = 24;
    private static final int VECTORS_LENGTH = 32;
    private static final int HEAD_BASE = 0;
    private static final int HEAD_LENGTH = 8;
    private static final int PAYLOAD_BASE = 16;
    private static final int PAYLOAD_LENGTH = 24;

    private final UnsafeBuffer messages = allocate(MAX_FRAMES * MESSAGE_LENGTH);
    private final UnsafeBuffer vectors = allocate(MAX_FRAMES * VECTORS_LENGTH);
    private final UnsafeBuffer borrowed = new UnsafeBuffer(new byte[0]);
    private final UnsafeBuffer heads;
    private final int headCapacity;
    private final Libc libc;
    private final int fd;
    private final Nic nic;
    private int first;
    private int end;
    private int lastReportedErrno;
    private boolean orphaned;

    SendBatch(Libc libc, int fd, Nic nic) {
        this.libc = libc;
        this.fd = fd;
        this.nic = nic;
        Sockets.enlargeSendBuffer(libc, fd);
        headCapacity = BitUtil.align(Sizes.MAX_MTU, BitUtil.CACHE_LINE_LENGTH);
        heads = allocate(MAX_FRAMES * headCapacity);
        for (int i = 0; i < MAX_FRAMES; i++) {
            messages.putLong(i * MESSAGE_LENGTH + MSG_IOV, vectors.addressOffset() + (long) i * VECTORS_LENGTH);
            messages.putLong(i * MESSAGE_LENGTH + MSG_IOVLEN, 2);
            vectors.putLong(i * VECTORS_LENGTH + HEAD_BASE, headAddress(i));
        }
    }

    @Override
    public boolean hasRoom(int frames) {
        if (end + frames > MAX_FRAMES) {
            flush();
        }
        return end + frames <= MAX_FRAMES;
    }

    @Override
    public void send(UnsafeBuffer header, int headerLength, UnsafeBuffer payload, int offset, int length) {
        int head = end * headCapacity;
        int vector = end * VECTORS_LENGTH;
        heads.putBytes(head, header, 0, headerLength);
        if (length > MAX_COPIED_PAYLOAD && payload.byteArray() == null) {
            vectors.putLong(vector + HEAD_LENGTH, headerLength);
            vectors.putLong(vector + PAYLOAD_BASE, payload.addressOffset() + offset);
            vectors.putLong(vector + PAYLOAD_LENGTH, length);
        } else {
            int frameLength = headerLength + length;
            heads.putBytes(head + headerLength, payload, offset, length);
            if (frameLength < Packet.MIN_FRAME_LENGTH) {
                heads.setMemory(head + frameLength, Packet.MIN_FRAME_LENGTH - frameLength, (byte) 0);
            }
            vectors.putLong(vector + HEAD_LENGTH, Math.max(frameLength, Packet.MIN_FRAME_LENGTH));
            vectors.putLong(vector + PAYLOAD_LENGTH, 0);
        }
        end++;
    }

    @Override
    public void flush() {
        while (first < end) {
            int sent = sendSome();
            if (sent > 0) {
                first += sent;
                // A short frame that leaves does not show that long ones would.
                if (lastReportedErrno != Libc.EMSGSIZE) {
                    lastReportedErrno = 0;
                }
            } else if (libc.errno() == Libc.EAGAIN) {
                copyPayloads();
                return;
            } else if (libc.errno() != Libc.EINTR) {
                reportLoss();
                first++;
            }
        }
        first = 0;
        end = 0;
    }

    /** Whether frames are waiting for room in the socket's buffer. */
    boolean isBlocked() {
        return first < end;
    }

    /** Whether the socket has lost its interface, which is for good even if one with the same index comes. */
    boolean isOrphaned() {
        return orphaned;
    }

    /** Returns how many frames left, or -1 with errno set. Only a call that failed is repeated to learn errno. */
    private int sendSome() {
        int vector = first * VECTORS_LENGTH;
        long message = messages.addressOffset() + (long) first * MESSAGE_LENGTH;
        int sent;
        if (end - first == 1 && vectors.getLong(vector + PAYLOAD_LENGTH) == 0) {
            sent = Libc.send(fd, headAddress(first), vectors.getLong(vector + HEAD_LENGTH), Libc.MSG_DONTWAIT) < 0
                    ? -1
                    : 1;
        } else {
            sent = Libc.sendmmsg(fd, message, end - first, Libc.MSG_DONTWAIT);
        }
        return sent > 0 ? sent : libc.sendmmsgWithErrno(fd, message, 1, Libc.MSG_DONTWAIT);
    }

    private void copyPayloads() {
        for (int i = first; i < end; i++) {
            int vector = i * VECTORS_LENGTH;
            int length = (int) vectors.getLong(vector + PAYLOAD_LENGTH);
            if (length > 0) {
                int headerLength = (int) vectors.getLong(vector + HEAD_LENGTH);
                borrowed.wrap(vectors.getLong(vector + PAYLOAD_BASE), length);
                heads.putBytes(i * headCapacity + headerLength, borrowed, 0, length);
                vectors.putLong(vector + HEAD_LENGTH, (long) headerLength + length);
                vectors.putLong(vector + PAYLOAD_LENGTH, 0);
            }
        }
    }

    /** A full queue is ordinary loss. Anything else is said once, since it will go on until someone mends it. */
    private void reportLoss() {
        if (libc.errno() == Libc.ENXIO) {
            orphaned = true;
        } else if (libc.errno() != Libc.ENOBUFS && libc.errno() != lastReportedErrno) {
            lastReportedErrno = libc.errno();
            LOG.log(
                    Level.WARNING,
                    "Cannot send on " + Text.quoted(nic.name()) + ": " + libc.errorText()
                            + ". Bring the interface up, with an MTU that fits the frames.");
        }
    }

    private long headAddress(int frame) {
        return heads.addressOffset() + (long) frame * headCapacity;
    }

    private static UnsafeBuffer allocate(int length) {
        return new UnsafeBuffer(ByteBuffer.allocateDirect(length));
    }
}
