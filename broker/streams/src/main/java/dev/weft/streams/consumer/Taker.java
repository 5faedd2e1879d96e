package dev.weft.streams.consumer;

import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Reply;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.state.Lease;

/** Whoever a consumer gives messages to, through one call. */
abstract class Taker {
    final Call call;

    /** What its leases have as their member. */
    final long id;

    /** Whether it has been sent a gap that is still open. It gets nothing more until that is confirmed. */
    boolean hasGap;

    Taker(Call call, long id) {
        this.call = call;
        this.id = id;
    }

    abstract boolean hasRoom();

    /** Begins a reply, and returns how many messages that may have. So many takers share the consumer. */
    abstract long beginReply(int takers);

    /** Whether it takes the message that the cursor is at. */
    boolean accepts(Lease lease, Cursor cursor) {
        return true;
    }

    /** The lease is its own now. Returns how long it may keep that without a word, or zero if it owes none. */
    abstract long onTaken(Lease lease);

    /** For a part of the reply, with the attempt of each message that ends in it. */
    abstract Reply replyOf(long[] attempts, Bytes blocks);

    /** Comes behind the reply, and behind any gap. */
    void endReply() {}
}
