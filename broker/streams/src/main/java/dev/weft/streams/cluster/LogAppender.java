package dev.weft.streams.cluster;

import io.aeron.ExclusivePublication;
import io.aeron.Publication;
import io.aeron.logbuffer.BufferClaim;
import java.nio.ByteOrder;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** Cuts the offered commands into frames, and appends them to the leader's log. */
final class LogAppender {
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Offer(long term, short kind, byte[] command) {}

    private static final int MAX_PIECE_LENGTH = Frames.MTU - Frames.PIECE_OFFSET;
    private static final int MAX_FRAMES_AT_ONCE = 1024;

    private final Queue<Offer> offers = new ConcurrentLinkedQueue<>();
    private final BufferClaim claim = new BufferClaim();
    private int sent;

    /** Safe from any thread. The command is dropped unless the member still leads in that term. */
    void offer(long term, short kind, byte[] command) {
        offers.add(new Offer(term, kind, command));
    }

    int poll(@Nullable ExclusivePublication log, long term) {
        int frames = 0;
        for (Offer offer = offers.peek(); offer != null && frames < MAX_FRAMES_AT_ONCE; offer = offers.peek()) {
            boolean wanted = log != null && offer.term() == term;
            if (log != null && wanted && !appendPiece(log, offer.kind(), offer.command())) {
                break;
            }
            frames++;
            if (!wanted || sent == offer.command().length) {
                offers.remove();
                sent = 0;
            }
        }
        return frames;
    }

    private boolean appendPiece(ExclusivePublication log, short kind, byte[] command) {
        int length = Math.min(MAX_PIECE_LENGTH, command.length - sent);
        long result;
        do {
            result = log.tryClaim(Frames.PIECE_OFFSET - Frames.HEADER + length, claim);
        } while (result == Publication.ADMIN_ACTION);
        if (result < 0) {
            return false;
        }
        MutableDirectBuffer frame = claim.buffer();
        int at = claim.offset() - Frames.HEADER;
        frame.putShort(at + Frames.HEADER, (short) 0);
        frame.putShort(at + Frames.KIND_OFFSET, sent == 0 ? kind : Frames.NEXT, ByteOrder.LITTLE_ENDIAN);
        frame.putShort(at + Frames.SCHEMA_OFFSET, Frames.SCHEMA, ByteOrder.LITTLE_ENDIAN);
        frame.putShort(at + Frames.VERSION_OFFSET, Frames.VERSION, ByteOrder.LITTLE_ENDIAN);
        frame.putInt(at + Frames.TOTAL_OFFSET, command.length, ByteOrder.LITTLE_ENDIAN);
        frame.putBytes(at + Frames.PIECE_OFFSET, command, sent, length);
        claim.commit();
        sent += length;
        return true;
    }
}
