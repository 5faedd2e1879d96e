package dev.weft.protocol.tls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.weft.fabric.Link;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Turns frames into TLS records, and hands those to the link below. Each frame follows its 16-bit length in the plain
 * text, so small ones share a record and the longest, which TLS's overhead would push past the limit, spans two.
 */
final class Sealer {
    static final int PREFIX_LENGTH = Short.BYTES;

    private static final int PLAIN_LENGTH = 2 * (PREFIX_LENGTH + Link.MAX_FRAME_LENGTH);

    /** Leaves room for header, padding and tag, so that a record takes one frame below. */
    private static final int PLAIN_PER_RECORD = Link.MAX_FRAME_LENGTH - 64;

    private final UnsafeBuffer plainView = new UnsafeBuffer(new byte[0]);
    private final UnsafeBuffer sealedView = new UnsafeBuffer(new byte[0]);
    private ByteBuffer plain = ByteBuffer.allocate(0);

    /** Ready for reading: what the link below has yet to take. */
    private ByteBuffer sealed = ByteBuffer.allocate(0);

    private @Nullable SSLEngine engine;
    private int start;
    private int end;
    private boolean owes;
    private boolean finishing;

    /** Queues records of the handshake. */
    void addRecords(byte[] records) {
        resize(sealed.remaining() + records.length);
        sealed.compact().put(records).flip();
    }

    /** Takes frames from now on. A stranger costs no buffers before this. */
    void start(SSLEngine agreed) {
        engine = agreed;
        plain = ByteBuffer.allocate(PLAIN_LENGTH);
        plainView.wrap(plain.array());
        resize(Math.max(sealed.remaining(), TlsRecords.BUFFER_LENGTH));
    }

    boolean hasRoom(int length) {
        return end + PREFIX_LENGTH + length <= PLAIN_LENGTH;
    }

    void append(DirectBuffer buffer, int offset, int length) {
        plainView.putBytes(end + PREFIX_LENGTH, buffer, offset, length);
        plainView.putShort(end, (short) length, LITTLE_ENDIAN);
        end += PREFIX_LENGTH + length;
    }

    void appendWelcome() {
        append(plainView, 0, 0);
    }

    /** The engine is to be asked for a record even if no frame waits. */
    void owe() {
        owes = true;
    }

    /** Ends the output behind the last frame, with the engine's alert. */
    void finish() {
        finishing = true;
    }

    void dropFrames() {
        start = end;
    }

    /** Asks nothing more of an engine that has failed. */
    void abandon() {
        engine = null;
    }

    /** Returns whether the link has taken everything. */
    boolean sendTo(Link link) throws SSLException {
        boolean offered = false;
        boolean taken = true;
        while (taken && (sealed.hasRemaining() || sealNext())) {
            int length = Math.min(sealed.remaining(), Link.MAX_FRAME_LENGTH);
            taken = link.offer(sealedView, sealed.position(), length);
            if (taken) {
                offered = true;
                sealed.position(sealed.position() + length);
            }
        }
        if (offered) {
            link.flush();
        }
        return taken;
    }

    private boolean sealNext() throws SSLException {
        if (engine == null || (start == end && !owes && !finishing)) {
            return false;
        }
        if (start == end && finishing) {
            engine.closeOutbound();
        }
        plain.limit(Math.min(end, start + PLAIN_PER_RECORD)).position(start);
        SSLEngineResult result;
        try {
            result = engine.wrap(plain, sealed.clear());
        } finally {
            sealed.flip();
        }
        owes = result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_WRAP;
        start += result.bytesConsumed();
        if (start == end) {
            start = 0;
            end = 0;
        } else if (!sealed.hasRemaining()) {
            throw new SSLException("the engine takes no more data: " + result.getStatus());
        }
        return sealed.hasRemaining();
    }

    private void resize(int capacity) {
        sealed = ByteBuffer.allocate(capacity).put(sealed).flip();
        sealedView.wrap(sealed.array());
    }
}
