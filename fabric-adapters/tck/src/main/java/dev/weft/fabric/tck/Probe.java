package dev.weft.fabric.tck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One end of a link under test. It sends a known series of frames, and checks each frame that arrives against the same
 * series and each call against the rules of {@link LinkHandler}.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // written under the node's lock, and volatile for the test to read
public final class Probe implements LinkHandler {
    private static final int STARTS = 65_521;
    private static final int BURST = 64;
    private static final byte[] NOISE = new byte[STARTS + Link.MAX_FRAME_LENGTH];

    static {
        new Random(1).nextBytes(NOISE);
    }

    private final UnsafeBuffer source = new UnsafeBuffer(NOISE);
    private final byte[] arrived = new byte[Link.MAX_FRAME_LENGTH];
    private final Node node;
    private final IntUnaryOperator lengths;
    private Runnable afterFrame = () -> {};
    private int wanted;
    private boolean closedHere;
    private volatile @Nullable Link link;
    private volatile @Nullable String closeReason;
    private volatile int sent;
    private volatile int received;
    private volatile boolean refused;

    Probe(Node node, IntUnaryOperator lengths) {
        this.node = node;
        this.lengths = lengths;
    }

    /** Has the polling thread send so many more frames, as fast as the link takes them. */
    public void send(int count) {
        node.run(() -> wanted += count);
        node.wake();
    }

    /** Sends one frame from the calling thread, and leaves the polling thread as it is. */
    public void sendNow() {
        node.run(() -> {
            wanted++;
            pump();
        });
    }

    /** Runs inside the handler after each frame. */
    public void afterEachFrame(Runnable action) {
        node.run(() -> afterFrame = action);
    }

    /** Closes the link, after which any call to this handler fails the test. */
    public void close() {
        node.run(() -> {
            closedHere = true;
            link().close();
        });
        node.wake();
    }

    /** The link, which must have opened. */
    public Link link() {
        return Objects.requireNonNull(link, "the link is not open");
    }

    /** How many frames the link has taken. */
    public int sent() {
        return sent;
    }

    /** How many frames have arrived. */
    public int received() {
        return received;
    }

    /** Whether the latest offer was refused. */
    public boolean isRefused() {
        return refused;
    }

    /** Whether {@code onOpen} has been called. */
    public boolean wasOpened() {
        return link != null;
    }

    /** What {@code onClosed} was told, or null before that. */
    public @Nullable String closeReason() {
        return closeReason;
    }

    /** Waits for {@code onOpen}, and fails if the link closes first. */
    public Probe awaitOpen() {
        node.await(() -> assertThat(link != null || closeReason != null)
                .as("the link has opened or failed")
                .isTrue());
        assertThat(wasOpened()).as("open, and not closed by: %s", closeReason).isTrue();
        return this;
    }

    /** Waits until this many frames have arrived in all. */
    public void awaitReceived(int count) {
        node.await(() -> assertThat(received)
                .as("frames received (reason for closing: %s)", closeReason)
                .isGreaterThanOrEqualTo(count));
    }

    /** Waits for {@code onClosed} and returns its reason. */
    public String awaitClosed() {
        node.await(() -> assertThat(closeReason).as("the reason in onClosed").isNotNull());
        return Objects.requireNonNull(closeReason);
    }

    int pump() {
        Link open = link;
        if (open == null || closedHere || closeReason != null) {
            return 0;
        }
        int count = 0;
        while (sent < wanted && count < BURST) {
            refused = !open.offer(source, startOf(sent), lengths.applyAsInt(sent));
            if (refused) {
                break;
            }
            sent++;
            count++;
        }
        if (count > 0) {
            open.flush();
        }
        return count;
    }

    @Override
    public void onOpen(Link opened) {
        checkCall("onOpen", link == null);
        link = opened;
    }

    @Override
    public void onFrame(DirectBuffer buffer, int offset, int length) {
        checkCall("onFrame", link != null);
        int expected = lengths.applyAsInt(received);
        if (length != expected) {
            node.fail("frame " + received + " has " + length + " bytes instead of " + expected);
            return;
        }
        buffer.getBytes(offset, arrived, 0, length);
        int start = startOf(received);
        if (!Arrays.equals(arrived, 0, length, NOISE, start, start + length)) {
            node.fail("frame " + received + " has the wrong bytes");
        }
        received++;
        afterFrame.run();
    }

    @Override
    public void onClosed(String reason) {
        checkCall("onClosed", true);
        if (reason.isBlank() || reason.contains("\n")) {
            node.fail("the reason is not one line: " + reason);
        }
        closeReason = reason;
    }

    private void checkCall(String call, boolean inOrder) {
        if (!inOrder || closedHere || closeReason != null) {
            node.fail(call + " came out of order, or after the link was closed");
        } else if (!node.isInsidePoll()) {
            node.fail(call + " came from outside poll");
        }
    }

    private static int startOf(int frame) {
        return (int) (frame * 7919L % STARTS);
    }
}
