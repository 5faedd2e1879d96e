package dev.weft.streams.cluster;

import io.aeron.cluster.RecordingLog;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Answers the requests of {@link SeedFetch}, holding at most one seed for each member. */
final class SeedSource {
    private static final class Order {
        final long id;
        final long leastPosition;
        byte @Nullable [] seed;

        Order(long id, long leastPosition) {
            this.id = id;
            this.leastPosition = leastPosition;
        }
    }

    private final Map<Integer, Order> orders = new HashMap<>();
    private final Applier applier;
    private final RecordingLog terms;

    SeedSource(Applier applier, RecordingLog terms) {
        this.applier = applier;
        this.terms = terms;
    }

    void onRequest(int member, ByteBuffer body, Report own, Mailbox mailbox) {
        long id = body.getLong();
        long term = body.getLong();
        int offset = body.getInt();
        boolean fresh = term != SeedFetch.ANY_TERM;
        if (offset < 0 || (fresh && (own.state() != Report.State.LEADER || own.term() != term))) {
            return;
        }
        Order order = orders.get(member);
        if (order == null || order.id != id) {
            if (offset > 0) {
                return;
            }
            order = new Order(id, fresh ? own.appended() : 0);
            orders.put(member, order);
            applier.requestSnapshot(order.leastPosition);
        }
        Snapshot snapshot = applier.snapshot();
        if (order.seed == null && snapshot.position() >= order.leastPosition) {
            order.seed = Seed.of(terms, snapshot).encode();
        }
        byte[] seed = order.seed;
        for (int i = 0; seed != null && i < SeedFetch.PIECES_AT_ONCE; i++) {
            long from = offset + (long) i * SeedFetch.PIECE_LENGTH;
            if (from < seed.length) {
                int length = (int) Math.min(SeedFetch.PIECE_LENGTH, seed.length - from);
                mailbox.send(
                        member,
                        Mailbox.SEED_PIECE,
                        out -> out.putLong(id)
                                .putInt(seed.length)
                                .putInt((int) from)
                                .put(seed, (int) from, length));
            }
        }
    }
}
