package dev.weft.streams.cluster;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a seed from one member, a few pieces at a time. A request is: id (i64), term (i64), offset (i32). A piece is:
 * id (i64), the seed's length (i32), offset (i32), bytes.
 */
final class SeedFetch {
    /** In place of a term: the donor's last snapshot will do, whether or not it leads. */
    static final long ANY_TERM = -1;

    static final int PIECE_LENGTH = 1280;
    static final int PIECES_AT_ONCE = 32;

    private static final int MAX_LENGTH = 2 * Snapshot.MAX_STATE_LENGTH;
    private static final long RETRY_NS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long SILENCE_NS = TimeUnit.SECONDS.toNanos(30);

    private final long id = ThreadLocalRandom.current().nextLong();
    private final int donor;
    private final long term;
    private @Nullable ByteBuffer received;
    private int askedTo;
    private long askedNs;
    private long progressNs;

    /** With a term, the donor must lead in it, and gives a snapshot of all that it has sent so far. */
    SeedFetch(int donor, long term, long nowNs) {
        this.donor = donor;
        this.term = term;
        progressNs = nowNs;
    }

    int donor() {
        return donor;
    }

    long term() {
        return term;
    }

    boolean isHopeless(Roster roster, long nowNs) {
        Report report = roster.of(donor);
        return report == null
                || !report.hasLog()
                || (term != ANY_TERM && report.term() != term)
                || nowNs - progressNs > SILENCE_NS;
    }

    void onPiece(ByteBuffer body, long nowNs) {
        long pieceId = body.getLong();
        int length = body.getInt();
        int offset = body.getInt();
        if (pieceId != id || length <= 0 || length > MAX_LENGTH) {
            return;
        }
        if (received == null) {
            received = ByteBuffer.allocate(length);
        }
        if (offset == received.position() && body.remaining() <= received.remaining()) {
            received.put(body);
            progressNs = nowNs;
        }
    }

    /** Asks for more, or gives the seed once it is whole. */
    @Nullable
    Seed poll(Mailbox mailbox, long nowNs) throws IOException {
        if (received != null && !received.hasRemaining()) {
            Seed seed = Seed.decode(received.array());
            if (seed == null) {
                throw new IOException("The snapshot from another storage broker was damaged on its way.");
            }
            return seed;
        }
        int offset = received == null ? 0 : received.position();
        if (offset >= askedTo || nowNs - askedNs > RETRY_NS) {
            askedTo = offset + PIECES_AT_ONCE * PIECE_LENGTH;
            askedNs = nowNs;
            mailbox.send(
                    donor,
                    Mailbox.SEED_REQUEST,
                    out -> out.putLong(id).putLong(term).putInt(offset));
        }
        return null;
    }
}
