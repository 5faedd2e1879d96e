package dev.weft.streams.node;

import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.loop.Mesh;
import java.util.concurrent.TimeUnit;

/**
 * Has a stream's gaps in capture counted by whichever store serves it. A gap often comes with a failure of this one's disk, or with the end of
 * its time as leader.
 */
final class CaptureGaps {
    private static final int TIMEOUT_MS = 5000;

    /** A second apart. The stream may have been removed. */
    private static final int MAX_TRIES = 3600;

    private final Mesh mesh;
    private final String stream;
    private final long streamId;
    private final Loop.Timer retry;
    private long uncounted;
    private int triesLeft;

    CaptureGaps(Mesh mesh, String stream, long streamId) {
        this.mesh = mesh;
        this.stream = stream;
        this.streamId = streamId;
        retry = mesh.loop().timer(this::tell);
    }

    void add() {
        boolean isTelling = triesLeft > 0;
        uncounted++;
        triesLeft = MAX_TRIES;
        if (!isTelling) {
            tell();
        }
    }

    private void tell() {
        long count = uncounted;
        byte[] request = Records.encode(ManageRequest.class, new ManageRequest.AddGaps(streamId, count));
        mesh.ask(StreamSubjects.MANAGE + stream, request, TIMEOUT_MS, answer -> {
            uncounted -= answer.as(Reply.class) == null ? 0 : count;
            triesLeft = uncounted == 0 ? 0 : triesLeft - 1;
            if (triesLeft > 0) {
                retry.setIn(TimeUnit.SECONDS.toNanos(1));
            }
        });
    }
}
