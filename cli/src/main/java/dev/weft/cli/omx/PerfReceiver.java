package dev.weft.cli.omx;

import dev.weft.cli.omx.PerfRun.Opening;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.openmx.api.MxEndpoint;
import dev.weft.fabric.openmx.api.MxEnvelope;
import dev.weft.fabric.openmx.api.MxRequest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Waits for senders, and answers their runs one at a time. */
final class PerfReceiver {
    private static final String NO_PLAN =
            "It did not begin with a run's parameters. Send with omx_perf or 'weft omx perf'.";

    private final MxEndpoint endpoint;
    private final Duration timeout;
    private @Nullable Opening successor;

    PerfReceiver(MxEndpoint endpoint, Duration timeout) {
        this.endpoint = endpoint;
        this.timeout = timeout;
    }

    /**
     * Returns the sender's MAC.
     *
     * @throws dev.weft.cli.CommandException if the run fails, after which the next can be answered
     */
    String answerNext() throws InterruptedException {
        Opening opening = successor == null ? awaitOpening() : successor;
        successor = null;
        try {
            var run = new PerfRun(endpoint, opening.sender(), planOf(opening), timeout);
            try {
                run.answer();
            } finally {
                successor = run.successor();
            }
            return opening.sender().mac();
        } catch (FabricException e) {
            opening.sender().close();
            throw PerfRun.brokenOff(opening.sender().mac(), e);
        }
    }

    private Opening awaitOpening() throws InterruptedException {
        Optional<MxEnvelope> first = Optional.empty();
        while (first.isEmpty()) {
            first = endpoint.probe(0, 0, timeout);
        }
        MxEnvelope envelope = first.orElseThrow();
        var message = ByteBuffer.allocate(PerfPlan.MESSAGE_LENGTH);
        MxRequest request = endpoint.receive(0, 0, message);
        try {
            if (envelope.length() != PerfPlan.MESSAGE_LENGTH || !endpoint.await(request, timeout)) {
                throw new FabricException(NO_PLAN);
            }
            return new Opening(envelope.connection(), message);
        } catch (FabricException e) {
            envelope.connection().close();
            throw PerfRun.brokenOff(envelope.connection().mac(), e);
        }
    }

    private static PerfPlan planOf(Opening opening) {
        if (opening.message().remaining() != PerfPlan.MESSAGE_LENGTH) {
            throw new FabricException(NO_PLAN);
        }
        try {
            return PerfPlan.decode(opening.message());
        } catch (IllegalArgumentException e) {
            throw new FabricException(String.valueOf(e.getMessage()));
        }
    }
}
