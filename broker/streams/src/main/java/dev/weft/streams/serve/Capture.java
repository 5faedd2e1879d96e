package dev.weft.streams.serve;

import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Slice;
import dev.weft.streams.loop.Loop;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stores what is plainly published to a stream's subjects by a client that sends no copy, since it has yet to hear of the stream. A slow disk slows the publishers, and a full one does not. */
public final class Capture implements StorePort.Capturer {
    private static final System.Logger LOG = System.getLogger(Capture.class.getName());

    private final Loop loop;
    private final String stream;
    private final Target target;
    private final Runnable gapCounter;
    private List<PutBatch.Item> items = new ArrayList<>();
    private List<Runnable> whenDone = new ArrayList<>();

    /** Whether the last messages failed too, so that the next are part of the same gap. */
    private boolean isFailing;

    /** The stream, as it is served at the moment. */
    @FunctionalInterface
    public interface Target {
        /** It tells the outcome once: null, or why they may not be stored. */
        void store(List<PutBatch.Item> items, Consumer<@Nullable Refusal> outcome);
    }

    public Capture(Loop loop, String stream, Target target, Runnable gapCounter) {
        this.loop = loop;
        this.stream = stream;
        this.target = target;
        this.gapCounter = gapCounter;
    }

    @Override
    public void onMessage(byte[] subject, Slice message, Runnable done) {
        loop.execute(() -> {
            if (items.isEmpty()) {
                loop.soon(this::store);
            }
            items.add(new PutBatch.Item(subject, message));
            whenDone.add(done);
        });
    }

    @Override
    public void onGap(String detail) {
        loop.execute(() -> count(detail));
    }

    private void store() {
        List<PutBatch.Item> taken = items;
        List<Runnable> actions = whenDone;
        items = new ArrayList<>();
        whenDone = new ArrayList<>();
        target.store(taken, failure -> {
            if (failure != null && !isFailing) {
                count(failure.text());
            }
            isFailing = failure != null;
            actions.forEach(Runnable::run);
        });
    }

    private void count(String detail) {
        gapCounter.run();
        LOG.log(
                Level.WARNING,
                "The stream " + stream + " may lack messages that were not published durably. " + detail);
    }
}
