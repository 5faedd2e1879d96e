package dev.weft.protocol.tls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.weft.fabric.BufferPool;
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

    private static final byte[] NOTHING = new byte[0];

    private final BufferPool.Loan plain;
    private final BufferPool.Loan sealed;

    /** The records that are on their way to the link below, which has taken them up to {@link #sent}. */
    private final UnsafeBuffer records = new UnsafeBuffer(NOTHING);

    private int sent;
    private @Nullable SSLEngine engine;
    private int start;
    private int end;
    private boolean owes;
    private boolean finishing;

    Sealer(BufferPool buffers) {
        plain = buffers.newLoan();
        sealed = buffers.newLoan();
    }

    /** Queues records of the handshake. */
    void addRecords(byte[] more) {
        int unsent = records.capacity() - sent;
        var joined = new byte[unsent + more.length];
        records.getBytes(sent, joined, 0, unsent);
        System.arraycopy(more, 0, joined, unsent, more.length);
        queue(joined, joined.length);
    }

    /** Takes frames from now on. A stranger borrows no buffers before this. */
    void start(SSLEngine agreed) {
        engine = agreed;
    }

    boolean hasRoom(int length) {
        return end + PREFIX_LENGTH + length <= PLAIN_LENGTH;
    }

    void append(DirectBuffer buffer, int offset, int length) {
        UnsafeBuffer view = plain.view();
        view.putBytes(end + PREFIX_LENGTH, buffer, offset, length);
        view.putShort(end, (short) length, LITTLE_ENDIAN);
        end += PREFIX_LENGTH + length;
    }

    void appendWelcome() {
        append(records, 0, 0);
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

    /** Gives up what was not sent. Nothing may be called afterwards. */
    void release() {
        queue(NOTHING, 0);
        plain.giveBack();
        sealed.giveBack();
    }

    /** Returns whether the link has taken everything. */
    boolean sendTo(Link link) throws SSLException {
        boolean offered = false;
        boolean taken = true;
        while (taken && (sent < records.capacity() || sealNext())) {
            int length = Math.min(records.capacity() - sent, Link.MAX_FRAME_LENGTH);
            taken = link.offer(records, sent, length);
            if (taken) {
                offered = true;
                sent += length;
            }
        }
        if (offered) {
            link.flush();
        }
        if (taken) {
            queue(NOTHING, 0);
            sealed.giveBack();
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
        ByteBuffer text =
                plain.bytes().limit(Math.min(end, start + PLAIN_PER_RECORD)).position(start);
        ByteBuffer record = sealed.bytes().clear();
        SSLEngineResult result = engine.wrap(text, record);
        queue(sealed.view().byteArray(), record.position());
        owes = result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_WRAP;
        start += result.bytesConsumed();
        if (start == end) {
            start = 0;
            end = 0;
            plain.giveBack();
        } else if (record.position() == 0) {
            throw new SSLException("the engine takes no more data: " + result.getStatus());
        }
        return record.position() > 0;
    }

    private void queue(byte[] bytes, int length) {
        records.wrap(bytes, 0, length);
        sent = 0;
    }
}
