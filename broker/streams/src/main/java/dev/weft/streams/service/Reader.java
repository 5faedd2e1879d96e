package dev.weft.streams.service;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.internal.stream.Replies;
import dev.weft.client.stream.Read;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.Block;
import dev.weft.streams.storage.Cursor;
import dev.weft.streams.storage.StoredStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;

/** Sends one read its blocks, as they are asked for. At the stream's end it waits, so history passes into live messages by itself. */
final class Reader {
    /** How much a filter may pass over before others get a turn. */
    private static final int MAX_SCANNED_BYTES = 4 * 1024 * 1024;

    /** Small enough that several are asked for at once, so that reading overlaps sending. */
    private static final int MAX_REPLY_BYTES = 64 * 1024;

    private static final int MAX_READERS = 1024;

    private final Context context;
    private final Loop.Answer answer;
    private final StoredStream stream;
    private final Cursor cursor;
    private final byte[] filter;
    private final long until;
    private final int replyBytes;
    private boolean isDue;
    private boolean isOver;

    private Reader(Context context, StoredStream stream, Fields request, Loop.Answer answer) throws IOException {
        this.context = context;
        this.stream = stream;
        this.answer = answer;
        replyBytes = Math.min(MAX_REPLY_BYTES, context.replyBytes());
        Read read = request.read();
        filter = Subjects.requirePattern(read.filter());
        until = request.has("until") ? request.number("until") : read.ends() ? stream.next() : Long.MAX_VALUE;
        cursor = stream.read(startOf(stream, read), true);
    }

    /** It is in the set for as long as it is open. */
    static void start(Context context, StoredStream stream, Fields request, Loop.Answer answer, Set<Reader> open)
            throws IOException {
        if (open.size() >= MAX_READERS) {
            throw new WeftException(Reason.LIMIT, "A stream may have " + MAX_READERS + " reads open. End some.");
        }
        var reader = new Reader(context, stream, request, answer);
        open.add(reader);
        answer.sink().onDispose(() -> context.loop().run(() -> open.remove(reader)));
        answer.sink()
                .next(new Fields()
                        .put("id", stream.id)
                        .put("from", reader.cursor.next())
                        .put("until", reader.until)
                        .payload());
        answer.sink().onRequest(count -> context.loop().run(reader::wake));
        reader.wake();
    }

    static long startOf(StoredStream stream, Read read) throws IOException {
        return switch (read.origin()) {
            case START -> stream.first();
            case SEQUENCE -> read.start();
            case TIME -> stream.sequenceAt(read.start());
            case NOW -> stream.next();
        };
    }

    static Payload replyOf(Cursor.Gap gap) {
        return Payload.of(gap.detail())
                .withHeader(Replies.GAP, gap.cause())
                .withHeader(Replies.NEXT, Long.toString(gap.until()));
    }

    void fail(WeftException error) {
        if (!isOver) {
            isOver = true;
            answer.fail(error);
        }
    }

    void wake() {
        if (!isDue && !isOver) {
            isDue = true;
            context.loop().run(() -> answer.attempt(this::sendOne));
        }
    }

    private void sendOne() throws IOException {
        isDue = false;
        if (isOver) {
            return;
        }
        if (cursor.next() >= until || answer.sink().isCancelled()) {
            isOver = true;
            answer.sink().complete();
        } else if (answer.sink().requestedFromDownstream() > 0 && cursor.next() < stream.next()) {
            isOver = true; // if the disk fails
            fillReply();
            isOver = false;
            wake();
        }
    }

    private void fillReply() throws IOException {
        var blocks = new byte[0];
        int length = 0;
        long reached = cursor.next();
        Cursor.Step step = Cursor.Step.BLOCK;
        for (int scanned = 0;
                step == Cursor.Step.BLOCK
                        && scanned < MAX_SCANNED_BYTES
                        && length + Block.MAX_LENGTH <= replyBytes
                        && reached < until; ) {
            step = cursor.step();
            if (step == Cursor.Step.BLOCK) {
                Block block = cursor.block();
                if (Subjects.matches(filter, block.subject())) {
                    blocks = withRoom(blocks, length + block.length());
                    System.arraycopy(block.array(), block.offset(), blocks, length, block.length());
                    length += block.length();
                }
                scanned += block.length();
                reached = cursor.next();
            }
        }
        answer.sink()
                .next(Payload.of(ByteBuffer.wrap(blocks, 0, length)).withHeader(Replies.NEXT, Long.toString(reached)));
        if (step == Cursor.Step.GAP) {
            answer.sink().next(replyOf(cursor.gap()));
        }
    }

    /** A live reader's reply has a block or two, and one that is behind fills its reply. */
    private byte[] withRoom(byte[] blocks, int needed) {
        if (needed <= blocks.length) {
            return blocks;
        }
        return Arrays.copyOf(blocks, needed > Block.MAX_LENGTH ? replyBytes : Math.min(Block.MAX_LENGTH, 2 * needed));
    }
}
