package dev.weft.protocol;

import dev.weft.protocol.sbe.ChunkEncoder;
import dev.weft.protocol.sbe.MessageEncoder;
import dev.weft.protocol.sbe.OfferEncoder;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Writes messages to a session, within the allowance that the other end gave. Every method that sends requires {@link
 * #hasRoom}. A {@code publishedNs} is on this host's clock, or zero for a message that is no latency sample.
 */
public final class Outbound {
    private static final int SUBSCRIPTION_AT =
            Wire.RECORD_HEADER_LENGTH + MessageEncoder.subscriptionIdEncodingOffset();
    private static final int STAMP_AT = Wire.RECORD_HEADER_LENGTH + MessageEncoder.stampEncodingOffset();
    private static final int OFFER_OVERHEAD =
            Wire.RECORD_HEADER_LENGTH + OfferEncoder.BLOCK_LENGTH + OfferEncoder.envelopeHeaderLength();
    private static final int CHUNK_OVERHEAD =
            Wire.RECORD_HEADER_LENGTH + ChunkEncoder.BLOCK_LENGTH + ChunkEncoder.partHeaderLength();
    private static final int CHUNKS_PER_CYCLE = 16;
    private static final ByteOrder ORDER = MessageEncoder.BYTE_ORDER;

    private final Session session;
    private final ControlWriter control;
    private final NanoClock clock;
    private final RecordWriter writer = new RecordWriter();
    private final OfferEncoder offer = new OfferEncoder();
    private final ChunkEncoder chunk = new ChunkEncoder();
    private final ArrayDeque<Transfer> offered = new ArrayDeque<>();
    private final ArrayDeque<Transfer> accepted = new ArrayDeque<>();
    private long allowance;
    private int lastTransferId;

    Outbound(Session session, ControlWriter control, NanoClock clock) {
        this.session = session;
        this.control = control;
        this.clock = clock;
    }

    /** Whether a payload can travel in its envelope's record, rather than in chunks. */
    public static boolean fitsRecord(int envelopeLength, int payloadLength) {
        return payloadLength <= Wire.MAX_RECORD_LENGTH - envelopeLength;
    }

    /** Whether one more message of any size can be sent now. */
    public boolean hasRoom() {
        return allowance >= Wire.MAX_COST && session.hasRoom();
    }

    /** Whether one more large message can be offered now. */
    public boolean hasRoomForTransfer() {
        return hasRoom() && offered.size() + accepted.size() < Wire.MAX_TRANSFERS;
    }

    /** Sends a new message: an {@linkplain MessageView#envelope envelope}, and a payload that fits its record. */
    public void send(byte[] envelope, byte[] payload, long publishedNs) {
        int length = envelope.length + payload.length;
        int at = claim(length);
        UnsafeBuffer out = session.buffer();
        byte[] bytes = out.byteArray();
        System.arraycopy(envelope, 0, bytes, at, envelope.length);
        System.arraycopy(payload, 0, bytes, at + envelope.length, payload.length);
        out.putShort(at, (short) length, ORDER);
        out.putShort(at + envelope.length - MessageEncoder.payloadHeaderLength(), (short) payload.length, ORDER);
        address(at, 0, publishedNs);
    }

    /** Passes on a Message record that has just come in. */
    public void forward(DirectBuffer record, int offset, int length, int subscriptionId, long publishedNs) {
        int at = claim(length);
        session.buffer().putBytes(at, record, offset, length);
        address(at, subscriptionId, publishedNs);
    }

    /** Passes on a Message record that was kept. */
    public void forward(byte[] record, int length, int subscriptionId, long publishedNs) {
        int at = claim(length);
        System.arraycopy(record, 0, session.buffer().byteArray(), at, length);
        address(at, subscriptionId, publishedNs);
    }

    /** Offers a large message, whose chunks then follow by themselves. Requires {@link #hasRoomForTransfer}. */
    public Transfer offer(byte[] envelope, int length, byte[] payload, int subscriptionId, long publishedNs) {
        var transfer = new Transfer(++lastTransferId, payload);
        allowance -= Wire.cost(length);
        int at = session.append(OFFER_OVERHEAD + length);
        writer.end(writer.begin(offer, session.buffer(), at)
                .transferId(transfer.id)
                .payloadLength(payload.length)
                .putEnvelope(envelope, 0, length));
        address(at + OFFER_OVERHEAD, subscriptionId, publishedNs);
        offered.add(transfer);
        return transfer;
    }

    /** Gives up a transfer, unless it is done. */
    public void withdraw(Transfer transfer) {
        if (offered.remove(transfer) || accepted.remove(transfer)) {
            control.withdraw(transfer.id);
        }
    }

    void onAllowance(int bytes) {
        allowance += bytes;
    }

    /** An unknown id is that of a transfer withdrawn meanwhile. */
    void onAccept(int transferId) {
        for (Transfer transfer : offered) {
            if (transfer.id == transferId) {
                offered.remove(transfer);
                accepted.add(transfer);
                return;
            }
        }
    }

    /** Sends a few chunks, from the accepted transfers in turn. */
    int sendChunks() {
        int chunks = 0;
        for (; chunks < CHUNKS_PER_CYCLE && !accepted.isEmpty(); chunks++) {
            session.flush();
            if (!session.hasRoomForChunk()) {
                break;
            }
            Transfer transfer = accepted.remove();
            int length = Math.min(Wire.MAX_RECORD_LENGTH - CHUNK_OVERHEAD, transfer.payload.length - transfer.sent);
            int at = session.append(CHUNK_OVERHEAD + length);
            writer.end(writer.begin(chunk, session.buffer(), at)
                    .transferId(transfer.id)
                    .putPart(transfer.payload, transfer.sent, length));
            transfer.sent += length;
            if (!transfer.isDone()) {
                accepted.add(transfer);
            }
        }
        return chunks;
    }

    private int claim(int length) {
        allowance -= Wire.cost(length);
        return session.append(length);
    }

    private void address(int at, int subscriptionId, long publishedNs) {
        long stamp = publishedNs;
        if (publishedNs != 0 && !session.sharesClock()) {
            stamp = Math.max(1, clock.nanoTime() - publishedNs);
        }
        session.buffer().putInt(at + SUBSCRIPTION_AT, subscriptionId, ORDER);
        session.buffer().putLong(at + STAMP_AT, stamp, ORDER);
    }
}
