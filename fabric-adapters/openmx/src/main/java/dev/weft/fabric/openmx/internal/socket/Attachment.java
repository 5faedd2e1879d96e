package dev.weft.fabric.openmx.internal.socket;

import dev.weft.fabric.Poller;
import dev.weft.fabric.openmx.internal.engine.Endpoint;
import dev.weft.fabric.openmx.internal.engine.Place;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.Packet;
import java.util.List;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * One endpoint's hold on one interface as it is now.
 *
 * <p>A frame for another endpoint of the same interface never comes back from the wire. So while there are others, a
 * second socket takes those for us on their way out. It is not kept otherwise, since it slows every outgoing frame. The
 * holder of the highest number also takes the frames for closed endpoints, in order to refuse them.
 */
final class Attachment implements Place.Neighbours, AutoCloseable {
    private static final int ETH_P_ALL = 3;

    private final Libc libc;
    private final Nic nic;
    private final EndpointLock lock;
    private final PacketSocket socket;
    private final SendBatch batch;
    private final Transmitter transmitter;
    private @Nullable PacketSocket tap;
    private int others;
    private boolean stale;

    Attachment(Libc libc, int probeFd, Nic nic, List<Integer> endpoints) {
        this.libc = libc;
        this.nic = nic;
        lock = new EndpointLock(libc, probeFd, nic, endpoints);
        try {
            socket = new PacketSocket(libc, nic, Packet.ETHER_TYPE, filter(false), Endpoint.RING_FRAMES);
        } catch (RuntimeException e) {
            lock.close();
            throw e;
        }
        batch = new SendBatch(libc, socket.fd(), nic);
        transmitter = new Transmitter(libc, nic, batch);
        try {
            lookAround();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Whether this is still a hold on the interface that has been found under its name. */
    boolean holds(@Nullable Nic found) {
        return nic.equals(found) && !batch.isOrphaned();
    }

    Place place() {
        return new Place(nic.mac(), nic.mtu(), lock.number(), transmitter, this);
    }

    Transmitter transmitter() {
        return transmitter;
    }

    ReceiveRing ring() {
        return socket.ring();
    }

    @Nullable
    ReceiveRing neighboursRing() {
        return tap == null ? null : tap.ring();
    }

    boolean hasFrame() {
        return socket.ring().hasFrame() || (tap != null && tap.ring().hasFrame());
    }

    /** How many frames have found a ring full since the last call. It asks the kernel. */
    long takeDrops() {
        return socket.takeDrops() + (tap == null ? 0 : tap.takeDrops());
    }

    /** Whether a frame has shown that {@link #lookAround} is due. */
    boolean isStale() {
        return stale;
    }

    /** Adapts to the endpoints that have opened and closed, and to the interface's queueing. */
    void lookAround() {
        stale = false;
        transmitter.reconsider();
        int found = lock.others();
        if (found != others) {
            others = found;
            socket.filter(filter(false));
            if (tap != null && others != 0) {
                tap.filter(filter(true));
            } else {
                closeTap();
                tap = others == 0 ? null : new PacketSocket(libc, nic, ETH_P_ALL, filter(true), Endpoint.RING_FRAMES);
            }
        }
    }

    @Override
    public boolean exist() {
        return others != 0;
    }

    @Override
    public boolean mustRefuseFor(int endpoint) {
        boolean isOpen = endpoint < EndpointPacket.ENDPOINTS && lock.isHeldByAnother(endpoint);
        boolean fallsToUs = !isOpen && !lock.isAnyHigherHeld();
        stale |= !fallsToUs;
        return fallsToUs;
    }

    /** Ends the poller's next sleep when a frame is in a ring, or when frames that had to wait can leave. */
    void prepareToSleep(Poller poller) {
        socket.watch(poller, batch.isBlocked());
        if (tap != null) {
            tap.watch(poller, false);
        }
    }

    @Override
    public void close() {
        closeTap();
        CloseHelper.closeAll(transmitter, socket, lock);
    }

    private void closeTap() {
        CloseHelper.close(tap);
        tap = null;
    }

    private FrameFilter filter(boolean outgoing) {
        boolean isHighest = others >>> lock.number() == 0;
        return new FrameFilter(nic, lock.number(), outgoing, isHighest ? ~others : 0, isHighest);
    }
}
