package dev.weft.fabric.openmx.api;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.socket.Port;
import dev.weft.fabric.openmx.internal.socket.Transmitter;
import dev.weft.fabric.openmx.internal.wire.Mac;
import dev.weft.fabric.openmx.internal.wire.Seqnum;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;

/**
 * An Open-MX endpoint.
 *
 * <p>One thread at a time uses it, with its connections and requests. As in the original library, the protocol runs only
 * inside {@link #test}, {@link #await}, {@link #probe}, {@link #connect} and {@link #poll}, so a program has to keep
 * calling one of them.
 *
 * <p>A buffer is used from its position to its limit, which stay as they are. Leave it alone, and keep its memory mapped,
 * while its request is pending. A direct buffer spares the sender of a large message a copy.
 *
 * <p>What goes wrong on the network is a {@link FabricException}, whose message names the cause and the remedy.
 */
public final class MxEndpoint implements AutoCloseable {
    private static final long QUERY_INTERVAL_NS = MILLISECONDS.toNanos(250);
    private static final Duration LINGER = Duration.ofSeconds(2);
    private static final int MAX_ENDPOINT_ON_THE_WIRE = 255;

    private final Mailbox mailbox;
    private final Waiter waiter;
    private final Port port;
    private boolean closed;

    private MxEndpoint(MxOptions options) {
        mailbox = new Mailbox(options, new SecureRandom(), Seqnum.FIRST);
        waiter = new Waiter(mailbox);
        try {
            port = new Port(options.interfaceName(), options.endpoints(), false, mailbox);
        } catch (RuntimeException e) {
            waiter.close();
            throw e;
        }
        port.poll(System.nanoTime());
    }

    /** Opens an endpoint, and announces it. This needs {@code CAP_NET_RAW}. */
    public static MxEndpoint open(MxOptions options) {
        Fabrics.requireAgronaAccess();
        return new MxEndpoint(options);
    }

    /** The address of the interface, like {@code 02:00:00:00:00:0a}. */
    public String mac() {
        return Mac.format(mailbox.node().place().mac());
    }

    /** This endpoint's number on its interface. */
    public int number() {
        return mailbox.node().place().endpoint();
    }

    /** How its frames reach the wire now. */
    public MxSending sending() {
        Transmitter transmitter = port.transmitter();
        String obstacle = transmitter == null ? "The interface is gone." : transmitter.obstacle();
        return new MxSending(
                obstacle.isEmpty()
                        ? MxSending.Way.XDP
                        : transmitter != null && transmitter.isTakenByAnother()
                                ? MxSending.Way.XDP_TAKEN
                                : MxSending.Way.PACKET_SOCKET,
                obstacle);
    }

    /** The other nodes heard of so far. Weft answers a newcomer within milliseconds, and a real node within a second. */
    public List<MxPeer> peers() {
        return mailbox.peers(System.nanoTime());
    }

    /** Counts repeated, malformed and refused frames. Safe from any thread. */
    public FabricCounters counters() {
        return mailbox.counters();
    }

    /**
     * Connects, or returns the connection that there already is.
     *
     * @param host a name from the peer table, or a MAC
     * @param key the one that the remote endpoint was opened with
     */
    public MxConnection connect(String host, int endpoint, int key, Duration timeout) throws InterruptedException {
        MxOptions.requireRange("An endpoint number", endpoint, 0, MAX_ENDPOINT_ON_THE_WIRE);
        long deadlineNs = System.nanoTime() + NANOSECONDS.convert(timeout);
        long mac = resolve(host, deadlineNs);
        while (true) {
            requireOpen();
            Session session = mailbox.connect(mac, endpoint, key);
            waitFor(() -> session.isConnected() || !session.isOpen(), deadlineNs - System.nanoTime());
            if (session.isConnected()) {
                return session;
            }
            session.end("No answer from " + session + ". Check that a program has it open, and that both interfaces"
                    + " are up on one segment.");
            if (!session.mayConnectAgain()) {
                throw new FabricException(session.failure().orElseThrow());
            }
        }
    }

    /**
     * Starts to send. A message above the eager limit waits for a matching receive, and is then pulled from {@code data}.
     *
     * @throws FabricException if the connection has ended
     */
    public MxRequest send(MxConnection to, long match, ByteBuffer data) {
        return send(to, match, data, new MxRequest());
    }

    /** Like {@link #send(MxConnection, long, ByteBuffer)}, with a request that is not pending. */
    public MxRequest send(MxConnection to, long match, ByteBuffer data, MxRequest request) {
        requireOpen();
        return mailbox.send(to, match, data, false, request);
    }

    /** Starts a send that, whatever its length, is done only when a receive has the message. */
    public MxRequest sendSynchronous(MxConnection to, long match, ByteBuffer data) {
        return sendSynchronous(to, match, data, new MxRequest());
    }

    /** Like {@link #sendSynchronous(MxConnection, long, ByteBuffer)}, with a request that is not pending. */
    public MxRequest sendSynchronous(MxConnection to, long match, ByteBuffer data, MxRequest request) {
        requireOpen();
        return mailbox.send(to, match, data, true, request);
    }

    /** Starts to receive the oldest message, from anyone, whose match info equals {@code match} in the bits of {@code mask}. */
    public MxRequest receive(long match, long mask, ByteBuffer into) {
        return receive(match, mask, into, new MxRequest());
    }

    /** Like {@link #receive(long, long, ByteBuffer)}, with a request that is not pending. */
    public MxRequest receive(long match, long mask, ByteBuffer into, MxRequest request) {
        requireOpen();
        return mailbox.receive(match, mask, into, request);
    }

    /**
     * Says whether a request is done, without waiting.
     *
     * @throws FabricException if it has failed or was truncated
     */
    public boolean test(MxRequest request) {
        port.poll(System.nanoTime());
        return request.outcome();
    }

    /** Like {@link #test}, but waits. After a timeout it returns false, and the request is still pending. */
    public boolean await(MxRequest request, Duration timeout) throws InterruptedException {
        if (request.state() == MxRequest.State.PENDING) {
            waitFor(request.settled, NANOSECONDS.convert(timeout));
        }
        return request.outcome();
    }

    /** Withdraws a receive. Returns false if a message has matched it already, or it is a send. */
    public boolean cancel(MxRequest request) {
        return mailbox.matcher().cancel(request);
    }

    /** Looks at the message that a receive would get now, and leaves it there. */
    public Optional<MxEnvelope> probe(long match, long mask) {
        requireOpen();
        Mailbox.requireMatchable(match, mask);
        port.poll(System.nanoTime());
        return mailbox.matcher().probe(match, mask);
    }

    /** Like {@link #probe(long, long)}, but waits for there to be one. */
    public Optional<MxEnvelope> probe(long match, long mask, Duration timeout) throws InterruptedException {
        Mailbox.requireMatchable(match, mask);
        waitFor(() -> mailbox.matcher().probe(match, mask).isPresent(), NANOSECONDS.convert(timeout));
        return mailbox.matcher().probe(match, mask);
    }

    /** Runs the protocol for a while, in place of a sleep. */
    public void poll(Duration duration) throws InterruptedException {
        waitFor(() -> false, NANOSECONDS.convert(duration));
    }

    /**
     * Gives pending sends two seconds, fails every request that is left, and releases everything.
     *
     * @throws FabricException if a send was among them
     */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        int unsent;
        try {
            waitFor(mailbox::isDrained, LINGER.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            closed = true;
            String reason = "The endpoint was closed before this was done. Wait for it before closing.";
            mailbox.acknowledgeNow();
            unsent = mailbox.endSessions(reason);
            mailbox.matcher().failPosted(reason);
            port.close();
            waiter.close();
        }
        if (unsent > 0) {
            throw new FabricException("The endpoint was closed with " + unsent
                    + " sends that may not have arrived. Wait for them before closing.");
        }
    }

    private long resolve(String host, long deadlineNs) throws InterruptedException {
        OptionalLong literal = Mac.parse(host);
        if (literal.isPresent() && Mac.isUnicast(literal.getAsLong())) {
            return literal.getAsLong();
        }
        while (!waitFor(() -> !named(host).isEmpty(), Math.min(QUERY_INTERVAL_NS, deadlineNs - System.nanoTime()))) {
            if (deadlineNs - System.nanoTime() <= 0) {
                throw new FabricException(
                        "No host on " + Text.quoted(mailbox.options().interfaceName()) + " answers to "
                                + Text.quoted(host) + ". Check the name with 'weft omx info', or give the host's MAC.");
            }
            mailbox.node().discovery().queryAll();
        }
        List<Long> macs = named(host);
        if (macs.size() > 1) {
            throw new FabricException("Several hosts answer to " + Text.quoted(host) + ". Give the MAC of one, such as "
                    + Mac.format(macs.get(0)) + " or " + Mac.format(macs.get(1)) + ".");
        }
        return macs.getFirst();
    }

    private List<Long> named(String host) {
        return mailbox.node().discovery().peers().stream()
                .filter(peer -> peer.names().contains(host))
                .map(peer -> peer.mac())
                .toList();
    }

    private boolean waitFor(BooleanSupplier condition, long timeoutNs) throws InterruptedException {
        requireOpen();
        return waiter.await(port, condition, timeoutNs);
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The endpoint is closed. Open another.");
        }
    }
}
