package dev.weft.fabric.libfabric;

import org.agrona.concurrent.UnsafeBuffer;

/** Both directions of a link that has a berth: its batches, the credit for them, and the rings of the bell. */
final class Transfer {
    final Station station;
    final Berth berth;
    final Outbox outbox;
    final Inbox inbox;

    private final SideChannel side;
    private boolean heard;
    private boolean overCredited;

    Transfer(Station station, Berth berth, SideChannel side, Inbox.Reader reader) {
        this.station = station;
        this.berth = berth;
        this.side = side;
        outbox = new Outbox(berth, station.longestMessage(), station.reads());
        inbox = new Inbox(berth, station.reads(), reader);
        Header.putBatch(berth.outgoing.bytes(), Berth.RING_BYTES, Header.CREDIT, 0, Header.BYTES);
    }

    /** Whether a message has come through the provider. */
    boolean hasHeard() {
        return heard;
    }

    void onMessage(UnsafeBuffer message, int at, int length) {
        heard = true;
        side.onReceived();
        overCredited |= !outbox.onConsumed(Header.consumed(message, at));
        inbox.onMessage(message, at, length);
    }

    /** Sends what is waiting, and returns how many messages that took. */
    int flush() {
        return flush(inbox.owesCredit());
    }

    private int flush(boolean creditDue) {
        int sent = outbox.push(inbox.consumed());
        if (sent == 0
                && creditDue
                && inbox.owesCredit()
                && berth.send(Berth.CREDIT, Berth.RING_BYTES, Header.BYTES, inbox.consumed())) {
            sent = 1;
        }
        if (sent > 0) {
            inbox.onTold();
            side.onSent(sent);
        }
        return sent;
    }

    int poll() {
        berth.knockIfWaiting();
        int reads = inbox.startReads();
        if (reads > 0) {
            side.onReadStarted();
        }
        if (side.takeRead()) {
            // The credit follows the data, and so rings the reader's bell when that is there.
            inbox.wantCredit();
        }
        // The credit for what is drained now waits for the next poll, since an answer may carry it before then.
        boolean creditDue = inbox.owesCredit();
        return reads + inbox.drain() + (outbox.reclaim() ? 1 : 0) + flush(creditDue);
    }

    /** Whether something is under way for which no bell will ring. */
    boolean needsProgress() {
        return berth.hasPending() || outbox.needsProgress() || inbox.needsProgress() || side.isOverdue();
    }

    /** Whether the next step is up to the provider at this end, as it seldom is while the other end reads. */
    boolean awaitsProvider() {
        return berth.hasPending() || outbox.isHeldUp() || side.isOverdue();
    }

    boolean isMalformed() {
        return overCredited || inbox.isMalformed();
    }
}
