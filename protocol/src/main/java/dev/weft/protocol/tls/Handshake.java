package dev.weft.protocol.tls;

import dev.weft.fabric.Poller;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The polling thread's side of a handshake: it collects what arrives, and has a worker run one step at a time on that. */
final class Handshake {
    static final int MAX_INPUT_LENGTH = 64 * 1024;

    final boolean dials;

    private final ByteArrayOutputStream arrived = new ByteArrayOutputStream();
    private final Negotiation negotiation;
    private final ExecutorService worker;
    private final Poller poller;
    private int inputLength;
    private boolean stepDue;
    private @Nullable Future<?> running;
    private volatile Negotiation.@Nullable Step finished;

    Handshake(boolean dials, Negotiation negotiation, ExecutorService worker, Poller poller) {
        this.dials = dials;
        this.negotiation = negotiation;
        this.worker = worker;
        this.poller = poller;
        stepDue = dials;
    }

    boolean hasInput() {
        return inputLength > 0;
    }

    /** Returns false if the other end has sent more than a handshake may take. */
    boolean take(DirectBuffer buffer, int offset, int length) {
        inputLength += length;
        if (inputLength > MAX_INPUT_LENGTH) {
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
        } else if (running == null && stepDue) {
            stepDue = false;
            byte[] input = rest();
            running = worker.submit(() -> {
                finished = negotiation.step(input);
                poller.wake();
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
        return running == null ? stepDue : finished != null;
    }

    /** Whether only more input can bring it further. */
    boolean isIdle() {
        return running == null && !stepDue;
    }

    void cancel() {
        if (running != null) {
            running.cancel(false);
        }
    }
}
