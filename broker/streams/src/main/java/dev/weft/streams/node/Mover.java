package dev.weft.streams.node;

import dev.weft.fabric.Text;
import dev.weft.protocol.stream.BlockWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Reply;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.serve.Reader;
import dev.weft.streams.serve.Scan;
import dev.weft.streams.serve.ServedStream;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.Settings;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gives a stream another number of replicas, by copying it to the journal that is to have it. The stream is served until the copy has caught
 * up. Then it stops, the copy gets the rest and opens, and the original goes. Each step is in a journal, so either side may crash at any point.
 */
final class Mover {
    private static final int BYTES_AT_ONCE = 512 * 1024;
    private static final int TIMEOUT_MS = 10_000;
    private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(200);

    private final ServedStream served;
    private final StoredStream stream;
    private final Settings settings;
    private final Runnable closer;
    private final ArrayDeque<Reply.Image> image = new ArrayDeque<>();
    private @Nullable Scan scan;

    /** The copy's next sequence number, as it has last said. */
    private long expected;

    private boolean isBusy;
    private String trouble = "";

    /** The action stops all use of the original. */
    Mover(ServedStream served, Runnable closer) {
        this.served = served;
        this.closer = closer;
        stream = served.stream;
        settings = stream.settings();
    }

    String trouble() {
        return trouble;
    }

    void wake() {
        if (!isBusy) {
            served.run(this::step);
        }
    }

    private void step() throws IOException {
        isBusy = true;
        if (scan == null) {
            send(Bytes.NONE, Arrivals.NO_IMAGE);
            return;
        }
        var out = new BlockWriter(0);
        Scan.Stop stop = scan.fill(out, BYTES_AT_ONCE, SequenceSet.NONE);
        if (stop == Scan.Stop.END && settings.phase() != Settings.Phase.LEAVING) {
            served.journal.apply(new Command.Configure(stream.settings().in(Settings.Phase.LEAVING)), true);
        } else if (out.length() > 0 || stop == Scan.Stop.GAP) {
            send(out.finish(), Arrivals.NO_IMAGE);
        } else if (stop == Scan.Stop.END) {
            if (image.isEmpty()) {
                image.addAll(Reader.imageOf(stream, BYTES_AT_ONCE));
            }
            send(Bytes.NONE, image.remove());
        } else {
            isBusy = false;
        }
    }

    private void send(Bytes blocks, Reply.Image piece) {
        String subject = settings.movingTo() > 1 ? Arrivals.AT_LEADER : Arrivals.subjectOf(settings.destination());
        byte[] transfer = Records.encode(
                Arrivals.Transfer.class, new Arrivals.Transfer(settings, scan == null ? 0 : expected, blocks, piece));
        served.journal.whenCommitted(
                stream.id,
                () -> served.shared.mesh.ask(
                        subject, transfer, TIMEOUT_MS, answer -> served.run(() -> onAnswer(answer))));
    }

    private void onAnswer(Mesh.Answer answer) throws IOException {
        if (!stream.settings().equals(settings)) {
            return;
        } else if (!(answer.as(Reply.class) instanceof Reply.Done done)) {
            trouble = "The stream is being copied to "
                    + (settings.movingTo() > 1
                            ? "the storage brokers"
                            : "the broker " + Text.quoted(settings.destination()))
                    + ", which is held up. " + answer.whyNot();
            scan = null;
            image.clear();
            served.shared.loop.after(PAUSE_NS, () -> served.run(this::step));
        } else if (done.value() == Arrivals.OPENED) {
            closer.run();
            served.journal.submit(new Command.Remove(stream.id, true), () -> {});
        } else {
            trouble = "";
            expected = done.value();
            scan = scan == null ? new Scan(served, stream::nextKept, expected, true) : scan;
            step();
        }
    }
}
