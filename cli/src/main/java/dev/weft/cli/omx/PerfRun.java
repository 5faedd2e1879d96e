package dev.weft.cli.omx;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.weft.cli.CommandException;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.openmx.api.MxConnection;
import dev.weft.fabric.openmx.api.MxEndpoint;
import dev.weft.fabric.openmx.api.MxRequest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One omx_perf conversation with one partner, in either role. A partner that fails it is a {@link FabricException}. */
final class PerfRun {
    static final int KEY = 0x12345678;
    static final long MATCH = 0x1234567887654321L;

    /** How often a wait looks whether the connection has ended, which a posted receive does not notice. */
    private static final Duration GLANCE = Duration.ofMillis(100);

    private final MxRequest sending = new MxRequest();
    private final MxRequest receiving = new MxRequest();
    private final MxEndpoint endpoint;
    private final MxConnection partner;
    private final PerfPlan plan;
    private final Duration timeout;
    private final ByteBuffer out;
    private final ByteBuffer in;
    private @Nullable Opening successor;

    /**
     * The first message of a run.
     *
     * @param sender whom it is from
     * @param message its bytes, which should be a {@link PerfPlan}
     */
    record Opening(MxConnection sender, ByteBuffer message) {}

    /**
     * One length's result.
     *
     * @param latencyNs the mean of half a round trip, or of a whole one if the answers are empty
     */
    record Result(int length, double latencyNs) {
        double megabytesPerSecond() {
            return length * 1e3 / latencyNs;
        }
    }

    PerfRun(MxEndpoint endpoint, MxConnection partner, PerfPlan plan, Duration timeout) {
        this.endpoint = endpoint;
        this.partner = partner;
        this.plan = plan;
        this.timeout = timeout;
        out = ByteBuffer.allocateDirect(plan.longest());
        // A second sender's plan may land here too.
        in = ByteBuffer.allocateDirect(Math.max(out.capacity(), PerfPlan.MESSAGE_LENGTH));
    }

    static CommandException brokenOff(String partner, FabricException cause) {
        return CommandException.failure("The run with " + partner + " broke off. " + cause.getMessage(), cause);
    }

    /** Plays the sender, for as long as {@code results} says yes. */
    void measure(Duration pause, Predicate<Result> results) throws InterruptedException {
        try {
            post();
            endpoint.sendSynchronous(partner, MATCH, plan.encode(), sending);
            awaitMessage(0);
            await(sending);
            for (long next = plan.first(); next < plan.end(); next = plan.after(next)) {
                int length = (int) next;
                out.limit(length);
                roundTrips(plan.warmup(), length);
                long startNs = System.nanoTime();
                roundTrips(plan.iterations(), length);
                double roundTripNs = (double) (System.nanoTime() - startNs) / plan.iterations();
                if (!results.test(new Result(length, plan.unidirectional() ? roundTripNs : roundTripNs / 2))) {
                    return;
                }
                endpoint.poll(pause);
            }
        } catch (FabricException e) {
            partner.close();
            throw e;
        }
    }

    /** Plays the receiver, once the plan has arrived. */
    void answer() throws InterruptedException {
        try {
            post();
            endpoint.sendSynchronous(partner, 0, out.limit(0), sending);
            for (long next = plan.first(); next < plan.end(); next = plan.after(next)) {
                int length = (int) next;
                boolean lastLength = plan.after(next) >= plan.end();
                for (long left = plan.warmup() + plan.iterations(); left > 0; left--) {
                    awaitMessage(length);
                    await(sending);
                    if (left > 1 || !lastLength) {
                        post();
                    }
                    out.limit(plan.answerTo(length));
                    send();
                }
            }
        } catch (FabricException e) {
            abandon();
            throw e;
        }
        try {
            await(sending);
        } catch (FabricException e) {
            // The sender leaves without a word once it has the last answer, so a lost ack is no failure.
            abandon();
        }
    }

    /** The next run's opening, if this one took it while waiting for a sender that had restarted. */
    @Nullable
    Opening successor() {
        return successor;
    }

    private void roundTrips(long count, int length) throws InterruptedException {
        for (long i = 0; i < count; i++) {
            post();
            send();
            awaitMessage(plan.answerTo(length));
            await(sending);
        }
    }

    private void post() {
        endpoint.receive(0, 0, in, receiving);
    }

    private void send() {
        if (plan.synchronous()) {
            endpoint.sendSynchronous(partner, MATCH, out, sending);
        } else {
            endpoint.send(partner, MATCH, out, sending);
        }
    }

    private void awaitMessage(int length) throws InterruptedException {
        await(receiving);
        while (!receiving.connection().equals(partner)) {
            requirePartner();
            receiving.connection().close();
            post();
            await(receiving);
        }
        if (receiving.length() != length) {
            throw new FabricException("A message had " + receiving.length() + " bytes instead of " + length
                    + ". Check that the other end is omx_perf or 'weft omx perf'.");
        }
    }

    private void await(MxRequest request) throws InterruptedException {
        // A long message on a slow link is given a microsecond a byte more, each way.
        long patienceNs = timeout.toNanos() + MICROSECONDS.toNanos(2L * out.limit());
        for (long waitedNs = 0; !endpoint.await(request, GLANCE); waitedNs += GLANCE.toNanos()) {
            requirePartner();
            if (waitedNs >= patienceNs) {
                throw new FabricException("No message from " + partner.mac() + " for " + timeout.toSeconds()
                        + " s. Check that its program still runs and is in no other run, or raise --timeout.");
            }
        }
    }

    private void requirePartner() {
        if (partner.failure().isPresent()) {
            throw new FabricException(partner.failure().orElseThrow());
        }
    }

    /** Leaves no request pending. The receive may have matched another sender's message, which is then kept. */
    private void abandon() throws InterruptedException {
        partner.close();
        endpoint.cancel(receiving);
        if (receiving.state() == MxRequest.State.IDLE || receiving.state() == MxRequest.State.FAILED) {
            return;
        }
        MxConnection sender = receiving.connection();
        try {
            if (!sender.equals(partner) && endpoint.await(receiving, timeout)) {
                successor = new Opening(sender, in.slice(0, receiving.length()));
            } else {
                sender.close();
            }
        } catch (FabricException e) {
            sender.close();
        }
    }
}
