package dev.weft.fabric.openmx.internal.socket;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Loggers;
import dev.weft.fabric.Poller;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.engine.Node;
import dev.weft.fabric.openmx.internal.engine.Place;
import dev.weft.fabric.openmx.internal.engine.Tenant;
import dev.weft.fabric.openmx.internal.engine.Ticker;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins a tenant to whichever interface has a given name. It looks twice a second, so the interface may come late, be
 * made again, or change its address or MTU. One thread at a time uses it.
 */
public final class Port implements AutoCloseable {
    private static final System.Logger LOG = Loggers.of(Port.class);
    private static final int MAX_FRAMES_PER_POLL = 128;
    private static final long RETRY_NS = 50_000;

    private final Packet packet = new Packet();
    private final Ticker ticker = new Ticker();
    private final Libc libc = Sockets.loadLibc();
    private final String name;
    private final Tenant tenant;
    private final int probeFd;
    private List<Integer> endpoints;
    private @Nullable Attachment attachment;
    private @Nullable Node node;
    private String lastProblem = "";
    private boolean polling;
    private boolean closed;

    /**
     * Opens an interface, which may be down for now.
     *
     * @param endpoints the numbers that will do, the best first
     * @param mayBeMissing whether to warn and wait if there is no such interface, instead of failing
     * @throws FabricException if it cannot be done
     */
    public Port(String name, List<Integer> endpoints, boolean mayBeMissing, Tenant tenant) {
        this.name = name;
        this.endpoints = endpoints;
        this.tenant = tenant;
        probeFd = Sockets.openUnix(libc, name);
        try {
            Nic nic = Nic.find(libc, probeFd, name);
            if (nic != null) {
                attach(nic);
            } else if (mayBeMissing) {
                Libc.close(Sockets.openPacket(libc, name)); // waiting will not bring the privilege
                report(Nic.missing(name));
            } else {
                throw new FabricException(Nic.missing(name));
            }
        } catch (RuntimeException e) {
            Libc.close(probeFd);
            throw e;
        }
    }

    /** Hands the tenant some frames, and the time. Returns the amount of work done. */
    public int poll(long nowNs) {
        if (closed) {
            return 0;
        }
        polling = true;
        try {
            if (ticker.hasTicked(nowNs) || (attachment != null && attachment.isStale())) {
                check();
            }
            int frames = 0;
            if (attachment != null && node != null) {
                frames = drain(attachment.ring(), node, nowNs) + drain(attachment.neighboursRing(), node, nowNs);
            }
            return closed ? frames : frames + tenant.onTime(nowNs);
        } finally {
            polling = false;
            if (closed) {
                release();
            }
        }
    }

    /** Null while the interface is missing. */
    public @Nullable Transmitter transmitter() {
        return attachment == null ? null : attachment.transmitter();
    }

    /** How long the owner may sleep, if it calls {@link #prepareToSleep}. */
    public long idleLimitNs(long nowNs) {
        if (attachment != null && attachment.hasFrame()) {
            return 0;
        }
        long limitNs = Math.min(ticker.idleLimitNs(nowNs), tenant.idleLimitNs(nowNs));
        return attachment != null && attachment.transmitter().needsPolling() ? Math.min(limitNs, RETRY_NS) : limitNs;
    }

    /**
     * A frame that has come since {@link #idleLimitNs} is not missed: it wakes the poller as long as it is in the ring. The
     * poller is always the same, and dispatches after its sleep.
     */
    public void prepareToSleep(Poller poller) {
        if (attachment != null) {
            attachment.prepareToSleep(poller);
        }
    }

    /** The tenant hears nothing more, and must not use its node again. */
    @Override
    public void close() {
        // A handler that closes the port is called from code that still reads the ring.
        if (!closed && !polling) {
            release();
        }
        closed = true;
    }

    private int drain(@Nullable ReceiveRing ring, Node target, long nowNs) {
        int frames = 0;
        while (ring != null && frames < MAX_FRAMES_PER_POLL && !closed && ring.hasFrame()) {
            frames++;
            ring.read(packet);
            target.onFrame(packet, nowNs);
            ring.release();
        }
        return frames;
    }

    private void check() {
        if (attachment != null && node != null) {
            node.counters().add(Event.RING_DROP, attachment.takeDrops());
        }
        try {
            Nic nic = Nic.find(libc, probeFd, name);
            if (attachment != null && attachment.holds(nic)) {
                attachment.lookAround();
                return;
            }
            detach(nic == null ? "is gone" : "was replaced, or has another address or MTU");
            if (nic != null && !closed) {
                attach(nic);
                lastProblem = "";
                LOG.log(Level.INFO, "Open-MX now uses " + Text.quoted(name) + ", with an MTU of " + nic.mtu() + ".");
            }
        } catch (FabricException e) {
            detach("cannot be used");
            report(String.valueOf(e.getMessage()));
        }
    }

    private void attach(Nic nic) {
        var fresh = new Attachment(libc, probeFd, nic, endpoints);
        Place place = fresh.place();
        try {
            node = tenant.onAttached(place);
        } catch (RuntimeException e) {
            fresh.close();
            throw e;
        }
        attachment = fresh;
        endpoints = Stream.concat(Stream.of(place.endpoint()), endpoints.stream())
                .distinct()
                .toList();
    }

    private void detach(String what) {
        if (attachment != null) {
            String reason = "Interface " + Text.quoted(name) + " " + what + ".";
            LOG.log(Level.WARNING, reason);
            tenant.onDetached(reason);
            attachment.close();
            attachment = null;
            node = null;
        }
    }

    private void report(String problem) {
        if (!problem.equals(lastProblem)) {
            lastProblem = problem;
            LOG.log(Level.WARNING, problem + " Until then, Open-MX waits for it.");
        }
    }

    private void release() {
        if (attachment != null) {
            attachment.close();
            attachment = null;
        }
        Libc.close(probeFd);
    }
}
