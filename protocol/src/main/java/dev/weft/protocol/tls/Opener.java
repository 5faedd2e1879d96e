package dev.weft.protocol.tls;

import static dev.weft.protocol.tls.Sealer.PREFIX_LENGTH;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.weft.fabric.BufferPool;
import dev.weft.fabric.Link;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Undoes the work of a {@link Sealer}. The records may be cut anywhere, and nothing is delivered from one that fails its check. */
final class Opener {
    /** The start of a frame, and the record that follows it. No buffer of a link needs to be longer. */
    static final int PLAIN_LENGTH = PREFIX_LENGTH + Link.MAX_FRAME_LENGTH + TlsRecords.BUFFER_LENGTH;

    /** The engine queues an answer to each key update, without limit, while the other end does not read. */
    private static final int MAX_UNANSWERED = 1024;

    private final BufferPool.Loan sealedLoan;
    private final BufferPool.Loan plainLoan;
    private final SSLEngine engine;
    private final Reader reader;
    private final BooleanSupplier answer;
    private int unanswered;

    /** Takes whole frames, and the empty one that is the welcome. */
    @FunctionalInterface
    interface Reader {
        /** Returns false if no more are wanted. */
        boolean onFrame(DirectBuffer buffer, int offset, int length) throws SSLException;
    }

    /** The answer sends what the engine has to say, and returns whether the link had room for that. */
    Opener(SSLEngine engine, BufferPool buffers, Reader reader, BooleanSupplier answer) {
        this.engine = engine;
        this.reader = reader;
        this.answer = answer;
        sealedLoan = buffers.newLoan();
        plainLoan = buffers.newLoan();
    }

    /** Returns false once the other end has closed, or the reader wants no more. */
    boolean read(DirectBuffer buffer, int offset, int length) throws SSLException {
        ByteBuffer sealed = sealedLoan.bytes();
        ByteBuffer plain = plainLoan.bytes();
        for (int done = 0; done < length; ) {
            int part = Math.min(length - done, TlsRecords.BUFFER_LENGTH - sealed.position());
            if (part == 0) {
                throw new SSLException("a record is too long");
            }
            buffer.getBytes(offset + done, sealedLoan.view().byteArray(), sealed.position(), part);
            done += part;
            sealed.position(sealed.position() + part).flip();
            if (!openRecords(sealed, plain)) {
                return false;
            }
            sealed.compact();
        }
        if (sealed.position() == 0) {
            sealedLoan.giveBack();
        }
        if (plain.position() == 0) {
            plainLoan.giveBack();
        }
        return true;
    }

    /** Gives up what was not delivered. Nothing may be called afterwards. */
    void release() {
        sealedLoan.giveBack();
        plainLoan.giveBack();
    }

    private boolean openRecords(ByteBuffer sealed, ByteBuffer plain) throws SSLException {
        while (sealed.hasRemaining()) {
            SSLEngineResult result = engine.unwrap(sealed, plain);
            if (result.getStatus() == Status.BUFFER_UNDERFLOW) {
                return true;
            }
            if (result.getStatus() == Status.CLOSED) {
                return false;
            }
            if (result.bytesConsumed() == 0) {
                throw new SSLException("a record is too long, or out of place");
            }
            if (!deliverFrames(plain)) {
                return false;
            }
            if (result.getHandshakeStatus() != HandshakeStatus.NEED_WRAP || answer.getAsBoolean()) {
                unanswered = 0;
            } else if (result.bytesProduced() == 0 && ++unanswered > MAX_UNANSWERED) {
                throw new SSLException("it asks for key updates and reads no answer");
            }
        }
        return true;
    }

    private boolean deliverFrames(ByteBuffer plain) throws SSLException {
        UnsafeBuffer plainView = plainLoan.view();
        int at = 0;
        while (plain.position() - at >= PREFIX_LENGTH) {
            int length = Short.toUnsignedInt(plainView.getShort(at, LITTLE_ENDIAN));
            if (length > Link.MAX_FRAME_LENGTH) {
                throw new SSLException("a frame is too long");
            }
            if (plain.position() - at - PREFIX_LENGTH < length) {
                break;
            }
            if (!reader.onFrame(plainView, at + PREFIX_LENGTH, length)) {
                return false;
            }
            at += PREFIX_LENGTH + length;
        }
        if (at > 0) {
            plain.flip().position(at).compact();
        }
        return true;
    }
}
