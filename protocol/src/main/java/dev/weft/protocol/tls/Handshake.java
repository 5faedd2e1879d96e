package dev.weft.protocol.tls;

import java.io.ByteArrayOutputStream;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The polling thread's side of a handshake: it collects what arrives, and has a worker run one step at a time on that. */
final class Handshake {
    static final int MAX_INPUT_LENGTH = 64 * 1024;

    /** What one may hold while it waits for its turn. That is enough for any first message. */
    static final int MAX_QUEUED_LENGTH = 4 * 1024;

    /** Where it stands with the limit on handshakes that run at a time. */
    enum Turn {
        NOT_ASKED,
        QUEUED,
        GRANTED,
        /** This end has dialled. */
        NOT_NEEDED
    }

    private final ByteArrayOutputStream arrived = new ByteArrayOutputStream();
    private final Negotiation negotiation;
    private final ExecutorService worker;
    private final Runnable onProgress;
    private Turn turn;
    private int inputLength;
    private boolean stepDue;
    private @Nullable Future<?> running;
    private volatile Negotiation.@Nullable Step finished;

    /** Runs the action, on any thread, whenever a poll could get further. */
    Handshake(boolean dials, Negotiation negotiation, ExecutorService worker, Runnable onProgress) {
        this.negotiation = negotiation;
        this.worker = worker;
        this.onProgress = onProgress;
        turn = dials ? Turn.NOT_NEEDED : Turn.NOT_ASKED;
        stepDue = dials;
    }

    Turn turn() {
        return turn;
    }

    boolean isQueued() {
        return turn == Turn.QUEUED;
    }

    void onQueued() {
        turn = Turn.QUEUED;
    }

    void onGranted() {
        turn = Turn.GRANTED;
        onProgress.run();
    }

    boolean hasInput() {
        return inputLength > 0;
    }

    /** Returns false if the other end has sent more than a handshake may take. */
    boolean take(DirectBuffer buffer, int offset, int length) {
        inputLength += length;
        if (inputLength > (isQueued() ? MAX_QUEUED_LENGTH : MAX_INPUT_LENGTH)) {
            return false;
        }
        var bytes = new byte[length];
        buffer.getBytes(offset, bytes);
        arrived.writeBytes(bytes);
        stepDue = true;
        return true;
    }

    /** Returns a step that has finished, or else starts one if there is cause. */
    Negotiation.@Nullable Step poll() {
        Negotiation.Step step = finished;
        if (step != null) {
            finished = null;
            running = null;
        } else if (running == null && mayStep()) {
            stepDue = false;
            byte[] input = rest();
            running = worker.submit(() -> {
                finished = negotiation.step(input);
                onProgress.run();
            });
        }
        return step;
    }

    /** Takes out what has arrived since the last step began. */
    byte[] rest() {
        byte[] bytes = arrived.toByteArray();
        arrived.reset();
        return bytes;
    }

    /** Whether {@link #poll} would do something. */
    boolean hasWork() {
        return running == null ? mayStep() : finished != null;
    }

    /** Whether only more input, or its turn, can bring it further. */
    boolean isIdle() {
        return running == null && !mayStep();
    }

    void cancel() {
        if (running != null) {
            running.cancel(false);
        }
    }

    private boolean mayStep() {
        return stepDue && !isQueued();
    }
}
