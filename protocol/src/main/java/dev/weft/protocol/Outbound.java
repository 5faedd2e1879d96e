package dev.weft.protocol;

import dev.weft.protocol.sbe.ChunkEncoder;
import dev.weft.protocol.sbe.MessageEncoder;
import dev.weft.protocol.sbe.OfferEncoder;
import dev.weft.protocol.sbe.PartEncoder;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Writes messages to a session, within the allowance that the other end gave. Every method that sends requires {@link
 * #hasRoom}. A {@code publishedNs} is on this host's clock, or zero for a message that is no latency sample. A {@code target} of
 * zero leaves the one that the record has.
 */
public final class Outbound {
    private static final int OFFER_OVERHEAD =
            Wire.RECORD_HEADER_LENGTH + OfferEncoder.BLOCK_LENGTH + OfferEncoder.envelopeHeaderLength();
    private static final int CHUNK_OVERHEAD =
            Wire.RECORD_HEADER_LENGTH + ChunkEncoder.BLOCK_LENGTH + ChunkEncoder.partHeaderLength();
    private static final int PART_OVERHEAD =
            Wire.RECORD_HEADER_LENGTH + PartEncoder.BLOCK_LENGTH + PartEncoder.partHeaderLength();
    private static final int CHUNKS_PER_CYCLE = 16;

    /** How far offers run ahead of chunks. That keeps a link busy, and reserves little at the other end. */
    private static final int MAX_BYTES_AHEAD = 1024 * 1024;

    private static final ByteOrder ORDER = Envelope.ORDER;

    private final Session session;
    private final ControlWriter control;
    private final NanoClock clock;
    private final RecordWriter writer = new RecordWriter();
    private final OfferEncoder offer = new OfferEncoder();
    private final ChunkEncoder chunk = new ChunkEncoder();
    private final PartEncoder part = new PartEncoder();
    private final List<Transfer> open = new ArrayList<>();

    /** Those of the open transfers that are accepted and first in their series. */
    private final ArrayDeque<Transfer> sending = new ArrayDeque<>();

    private long clientId;
    private long publisherId;
    private long allowance;
    private int lastTransferId;
    private boolean isChunksTurn;

    // The run that was started last.
    private byte @Nullable [] runEnvelope;
    private long runRecord;
    private int runAt;
    private int runCost;
    private long runNextCallId;

    Outbound(Session session, ControlWriter control, NanoClock clock) {
        this.session = session;
        this.control = control;
        this.clock = clock;
    }

    /** Whether a payload can travel in its envelope's record, rather than in chunks. */
    public static boolean fitsRecord(int envelopeLength, int payloadLength) {
        return payloadLength <= Wire.MAX_RECORD_LENGTH - envelopeLength;
    }

    /** Gives these ids to the messages that are sent from now on: the second to those with a number. A broker leaves that field alone. */
    public void publishAs(long client, long publisher) {
        clientId = client;
        publisherId = publisher;
    }

    /** Whether one more message or run of any size can be sent now. */
    public boolean hasRoom() {
        return allowance >= Wire.MAX_COST && session.hasRoom();
    }

    /** Sets allowance aside for a message that is sent later, or with a negative cost gives it back. Requires {@link #hasRoom}. */
    public void reserve(int cost) {
        allowance -= cost;
    }

    /** Whether one more large message can be offered now. */
    public boolean hasRoomForTransfer() {
        return hasRoom() && open.size() < Wire.MAX_TRANSFERS;
    }

    /** Whether a large message can be offered behind this one. Half of the transfers are left to other series. */
    public boolean hasRoomBehind(Transfer last) {
        long unsent = 0;
        for (Transfer each = last; each != null; each = each.ahead) {
            unsent += each.length - each.sent;
        }
        return hasRoom() && unsent <= MAX_BYTES_AHEAD && open.size() < Wire.MAX_TRANSFERS / 2;
    }

    /**
     * Sends a new message: an {@link Envelope}, and a payload that fits its record. If the last
     * thing written has the same envelope and has not left yet, the payload joins its run.
     *
     * @param callId with a {@link MessageNumber}, or zero to leave the one that the envelope has
     */
    @SuppressWarnings("ReferenceEquality") // a miss only starts a new run
    public void send(byte[] envelope, Body payload, long callId, long publishedNs) {
        int cost = Wire.cost(envelope.length) + payload.length();
        allowance -= cost;
        int at = -1;
        if (envelope == runEnvelope && callId == runNextCallId && publishedNs == 0 && runCost + cost <= Wire.MAX_COST) {
            at = session.extend(runRecord, Wire.PAYLOAD_PREFIX_LENGTH + payload.length());
        }
        if (at < 0) {
            at = startRun(envelope, payload.length(), publishedNs);
            sign(runAt, callId);
        }
        runNextCallId = MessageNumber.plus(callId, 1);
        runCost += cost;
        int end = at + Wire.PAYLOAD_PREFIX_LENGTH + payload.length();
        int payloadsAt = runAt + envelope.length - Wire.PAYLOAD_PREFIX_LENGTH;
        UnsafeBuffer out = session.buffer();
        out.putShort(at, (short) payload.length(), ORDER);
        payload.copy(0, out.byteArray(), at + Wire.PAYLOAD_PREFIX_LENGTH, payload.length());
        out.putShort(payloadsAt - MessageEncoder.payloadsHeaderLength(), (short) (end - payloadsAt), ORDER);
        out.putShort(runAt, (short) (end - runAt), ORDER);
    }

    /** Passes on a run that has just come in. */
    public void forward(MessageView run, long target) {
        allowance -= run.cost();
        int at = session.append(run.length());
        session.buffer().putBytes(at, run.buffer(), run.offset(), run.length());
        address(at, target, run.publishedNs());
    }

    /** Passes on a run that was kept. */
    public void forward(byte[] record, int length, int cost, long target, long publishedNs) {
        allowance -= cost;
        int at = session.append(length);
        System.arraycopy(record, 0, session.buffer().byteArray(), at, length);
        address(at, target, publishedNs);
    }

    /** Offers a new large message, whose chunks then follow by themselves. Requires {@link #hasRoomForTransfer}. */
    public Transfer offer(byte[] envelope, Body payload, long callId, long publishedNs) {
        var transfer = new Transfer().carry(payload);
        sign(writeOffer(envelope, envelope.length, transfer, 0, publishedNs), callId);
        return transfer;
    }

    /**
     * Offers what a transfer carries.
     *
     * @param ahead the latest transfer of the same subject or call, unless that was withdrawn. This one's chunks follow its
     *     last at once, with no round trip between. Requires {@link #hasRoomBehind}.
     */
    public void offer(
            byte[] envelope, int length, Transfer transfer, @Nullable Transfer ahead, long target, long publishedNs) {

        if (ahead != null && !ahead.isDone()) {
            transfer.ahead = ahead;
            ahead.behind = transfer;
        }
        writeOffer(envelope, length, transfer, target, publishedNs);
    }

    /** Returns where the envelope lies. */
    private int writeOffer(byte[] envelope, int length, Transfer transfer, long target, long publishedNs) {
        transfer.id = ++lastTransferId;
        allowance -= Wire.cost(length);
        int at = session.append(OFFER_OVERHEAD + length);
        writer.end(writer.begin(offer, session.buffer(), at)
                .transferId(transfer.id)
                .payloadLength(transfer.length)
                .putEnvelope(envelope, 0, length));
        address(at + OFFER_OVERHEAD, target, publishedNs);
        open.add(transfer);
        return at + OFFER_OVERHEAD;
    }

    /** Gives up a transfer, unless it is done. */
    public void withdraw(Transfer transfer) {
        if (open.contains(transfer)) {
            sending.remove(transfer);
            end(transfer);
            control.withdraw(transfer.id);
        }
    }

    /** A transfer that is neither done nor withdrawn. */
    public @Nullable Transfer find(int transferId) {
        for (int i = 0; i < open.size(); i++) {
            if (open.get(i).id == transferId) {
                return open.get(i);
            }
        }
        return null;
    }

    /**
     * Sends up to so many parts of what has arrived of a payload, and returns where the next one starts. It needs no allowance. Parts
     * and chunks share their room, so they take turns.
     */
    public int sendParts(Hop hop, LargePayload payload, int from, int maxParts) {
        int start = from;
        for (int parts = 0; parts < maxParts && start < payload.filled && makeRoomForPart(); parts++) {
            isChunksTurn = true;
            int length = Math.min(Wire.MAX_RECORD_LENGTH - PART_OVERHEAD, payload.filled - start);
            int at = session.append(PART_OVERHEAD + length);
            writer.end(writer.begin(part, session.buffer(), at)
                    .sessionId(hop.sessionId())
                    .transferId(hop.transferId())
                    .start(start)
                    .putPart(payload.bytes, start, length));
            start += length;
        }
        return start;
    }

    void onAllowance(int bytes) {
        allowance += bytes;
    }

    /** An unknown id is that of a transfer withdrawn meanwhile. */
    void onAccept(int transferId) {
        Transfer transfer = find(transferId);
        if (transfer != null && !transfer.accepted) {
            transfer.accepted = true;
            sendIfDue(transfer);
        }
    }

    void onReceived(int transferId, int bytes) {
        Transfer transfer = find(transferId);
        if (transfer == null) {
            return;
        }
        if (!transfer.isRelayed || bytes < transfer.sent || bytes > transfer.length) {
            throw new ProtocolException("bytes were received that were never relayed");
        }
        transfer.sent = bytes;
        if (transfer.isDone()) {
            end(transfer);
        }
    }

    boolean hasTransfers() {
        return !open.isEmpty();
    }

    /** Sends a few chunks, from each series in turn. */
    int sendChunks() {
        int chunks = 0;
        for (; chunks < CHUNKS_PER_CYCLE && !sending.isEmpty() && makeRoomForChunk(); chunks++) {
            sendChunk();
        }
        return chunks;
    }

    private void sendChunk() {
        isChunksTurn = false;
        Transfer transfer = sending.remove();
        int length = Math.min(Wire.MAX_RECORD_LENGTH - CHUNK_OVERHEAD, transfer.length - transfer.sent);
        int at = session.append(CHUNK_OVERHEAD + length);
        writer.begin(chunk, session.buffer(), at).transferId(transfer.id);
        session.buffer().putShort(chunk.limit(), (short) length, ORDER);
        transfer.copyNext(session.buffer().byteArray(), at + CHUNK_OVERHEAD, length);
        chunk.limit(at + CHUNK_OVERHEAD + length);
        writer.end(chunk);
        if (transfer.isDone()) {
            end(transfer);
        } else {
            sending.add(transfer);
        }
    }

    private boolean makeRoomForPart() {
        if (isChunksTurn && !sending.isEmpty() && makeRoomForChunk()) {
            sendChunk();
        }
        return makeRoomForChunk();
    }

    private boolean makeRoomForChunk() {
        return session.hasRoomForChunk() || (session.transmit() > 0 && session.hasRoomForChunk());
    }

    private void end(Transfer transfer) {
        Transfer next = transfer.behind;
        open.remove(transfer);
        transfer.end();
        if (next != null) {
            sendIfDue(next);
        }
    }

    private void sendIfDue(Transfer transfer) {
        if (transfer.accepted && transfer.ahead == null && !transfer.isRelayed) {
            sending.add(transfer);
        }
    }

    /** Writes the envelope, and returns where the first payload's length goes. */
    private int startRun(byte[] envelope, int payloadLength, long publishedNs) {
        runAt = session.append(envelope.length + payloadLength);
        runRecord = session.lastRecord();
        runEnvelope = envelope;
        runCost = 0;
        System.arraycopy(envelope, 0, session.buffer().byteArray(), runAt, envelope.length);
        address(runAt, 0, publishedNs);
        return runAt + envelope.length - Wire.PAYLOAD_PREFIX_LENGTH;
    }

    private void address(int at, long target, long publishedNs) {
        long stamp = publishedNs;
        if (publishedNs != 0 && !session.sharesClock()) {
            stamp = Math.max(1, clock.nanoTime() - publishedNs);
        }
        if (target != 0) {
            session.buffer().putLong(at + Envelope.TARGET_AT, target, ORDER);
        }

        session.buffer().putLong(at + Envelope.STAMP_AT, stamp, ORDER);
    }

    private void sign(int at, long callId) {
        session.buffer().putLong(at + Envelope.PUBLISHER_AT, callId == 0 ? clientId : publisherId, ORDER);
        if (callId != 0) {
            session.buffer().putLong(at + Envelope.CALL_AT, callId, ORDER);
        }
    }
}
