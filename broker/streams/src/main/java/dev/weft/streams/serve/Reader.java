package dev.weft.streams.serve;

import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Start;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.streams.index.Search;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.Image;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Sends one read its blocks, as they are asked for. At the stream's end it waits, so history passes into live messages by itself. */
public final class Reader {
    /** Then others get a turn. */
    private static final int REPLIES_AT_ONCE = 16;

    private final ServedStream served;
    private final StoredStream stream;
    private final Call call;
    private final Views.View view;
    private final Scan scan;
    private final Set<Reader> open;
    private final Runnable wake = this::wake;
    private final long until;
    private final boolean exports;

    /** Before this number it gets only these, the newest of each subject. */
    private final long newestUntil;

    private final SequenceSet newest;
    private boolean isDue;

    private Reader(ServedStream served, UseRequest.Read read, Call call, Set<Reader> open) throws IOException {
        this.served = served;
        this.call = call;
        this.open = open;
        stream = served.stream;
        exports = read.exports();
        until = read.until() == UseRequest.Read.UNTIL_PRESENT_END ? stream.next() : read.until();
        Start start = read.start();
        long from = read.from();
        if (start.origin() == Start.Origin.LAST_PER_SUBJECT) {
            var query = new Search.Query(read.filter(), from == 0 ? SequenceSet.NONE : start.value(), 0);
            start = new Start(start.origin(), from == 0 ? stream.next() : start.value());
            from = Math.max(1, from);
            SequenceSet found = served.searches.find(query, from);
            newestUntil = start.value();
            newest = stream.holdings.unindexed.isEmpty() ? found : found.copy().addAll(stream.holdings.unindexed);
            view = served.views.open(read.filter(), Math.max(from, newestUntil), found);
        } else {
            from = from != 0 ? from : exports ? 1 : served.sequenceOf(start);
            newestUntil = 0;
            newest = new SequenceSet();
            served.requireReady();
            view = served.views.open(read.filter(), from);
        }
        scan = new Scan(served, exports ? stream::nextKept : this::nextWanted, from, exports);
        served.send(call, new Reply.Opened(stream.id, start, from, until));
    }

    /** It is in the set for as long as it is open. */
    public static void start(ServedStream served, UseRequest.Read read, Call call, Set<Reader> open)
            throws IOException {
        served.views.requireRoom(read.filter());
        var reader = new Reader(served, read, call, open);
        open.add(reader);
        call.onChange(() -> served.shared.loop.execute(reader.wake));
        reader.wake();
    }

    /** Cuts a stream's image into pieces of up to this length. */
    public static List<Reply.Image> imageOf(StoredStream stream, int maxLength) {
        byte[] image = new ByteWriter(64)
                .putByte(Command.FORMAT)
                .put(Records.encode(Image.class, stream.image()))
                .toArray();
        var pieces = new ArrayList<Reply.Image>();
        for (int at = 0; at < image.length; at += maxLength) {
            pieces.add(new Reply.Image(at, image.length, new Bytes(image, at, Math.min(maxLength, image.length - at))));
        }
        return pieces;
    }

    public void fail(Refusal why) {
        leave();
        served.refuse(call, why);
    }

    private long nextWanted(long from) {
        long found = newest.ceiling(from);
        while (found < newestUntil && !stream.holdings.live.contains(found)) {
            found = newest.ceiling(found + 1);
        }
        return found < newestUntil ? found : view.next(Math.max(from, newestUntil));
    }

    private void wake() {
        if (!isDue) {
            isDue = true;
            served.shared.loop.soon(() -> served.run(this::send));
        }
    }

    private void send() throws IOException {
        isDue = false;
        for (int replies = 0; open.contains(this); replies++) {
            if (call.isOver()) {
                leave();
                call.complete();
            } else if (replies == REPLIES_AT_ONCE) {
                wake();
                return;
            } else if (!call.hasRoom() || !sendOne()) {
                return;
            }
        }
    }

    /** Returns whether it could go on. */
    private boolean sendOne() throws IOException {
        long limit = until == UseRequest.Read.UNTIL_CAUGHT_UP ? UseRequest.Read.ENDLESS : until;
        long from = Math.max(scan.next(), newestUntil);
        if (!exports && from < limit && view.hasDropped(from)) {
            scan.skipTo(Math.min(limit, stream.droppedBefore()));
            served.send(call, served.dropped(from, scan.next()));
            return true;
        }
        BlockWriter out = served.shared.blocks;
        out.clear();
        Scan.Stop stop = scan.fill(out, BlockWriter.FULL_LENGTH, limit);
        if (out.length() > 0) {
            served.send(call, new Reply.Blocks(scan.next(), out.finish()));
        }
        if (stop == Scan.Stop.GAP) {
            served.send(call, scan.gap());
        } else if (stop == Scan.Stop.END && (until == UseRequest.Read.UNTIL_CAUGHT_UP || scan.next() >= until)) {
            if (exports) {
                imageOf(stream, BlockWriter.FULL_LENGTH).forEach(piece -> served.send(call, piece));
            }
            leave();
            served.complete(call);
        } else if (stop != Scan.Stop.FULL) {
            view.await(wake);
        }
        return stop == Scan.Stop.FULL || stop == Scan.Stop.GAP;
    }

    private void leave() {
        if (open.remove(this)) {
            view.release(wake);
        }
    }
}
