package dev.weft.streams.consumer;

import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.streams.state.Lease;
import java.util.concurrent.TimeUnit;

/** A client of the SDK that has joined a consumer. Its ack wait starts when it says that it has begun a message. */
final class Member extends Taker {
    /** A member begins a message or gives it back well within this time. */
    static final long UNBEGUN_NS = TimeUnit.SECONDS.toNanos(2);

    private static final long LONGEST_WAIT_MS = TimeUnit.DAYS.toMillis(1);

    /** A member is sent so much between two of its requests, since it counts only messages. */
    private static final int BYTES_PER_REQUEST = 2 << 20;

    final int session;
    final long ackWaitNs;
    private long wanted;
    private long sent;
    private long bytes;

    Member(UseRequest.Join join, Call call) {
        super(call, join.member());
        session = join.session();
        ackWaitNs = nanosOf(join.ackWaitMs());
        wanted = join.wanted();
    }

    static long nanosOf(long timeMs) {
        return TimeUnit.MILLISECONDS.toNanos(Math.max(0, Math.min(LONGEST_WAIT_MS, timeMs)));
    }

    /** How many messages it may have been sent in all. */
    void want(long total) {
        wanted = total;
        bytes = 0;
    }

    @Override
    boolean hasRoom() {
        return !hasGap && sent < wanted && bytes < BYTES_PER_REQUEST && call.hasRoom();
    }

    @Override
    long beginReply(int takers) {
        return wanted - sent;
    }

    @Override
    long onTaken(Lease lease) {
        sent++;
        lease.isBegun = false;
        return ackWaitNs + UNBEGUN_NS;
    }

    @Override
    Reply replyOf(long[] attempts, Bytes blocks) {
        bytes += blocks.length();
        return new Reply.Deliveries(attempts, blocks);
    }
}
