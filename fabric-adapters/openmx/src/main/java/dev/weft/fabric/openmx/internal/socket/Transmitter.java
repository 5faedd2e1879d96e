package dev.weft.fabric.openmx.internal.socket;

import dev.weft.fabric.openmx.internal.engine.FrameSink;
import dev.weft.fabric.openmx.internal.wire.Mac;
import java.nio.ByteOrder;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Sends an endpoint's frames through AF_XDP while it can, and otherwise through the packet socket. Those that its neighbours must see take that always. */
public final class Transmitter implements FrameSink, AutoCloseable {
    /** The system property with which {@code false} keeps a process to the packet socket. */
    public static final String XDP = "weft.openmx.xdp";

    private static final int MAX_TURNS_BETWEEN_TRIES = 128;

    private final boolean isWanted = Boolean.parseBoolean(System.getProperty(XDP, "true"));
    private final Libc libc;
    private final Nic nic;
    private final SendBatch batch;
    private final @Nullable Qdiscs qdiscs;
    private @Nullable XdpSocket xdp;
    private String obstacle;
    private boolean isTakenByAnother;
    private int turnsWithout;

    Transmitter(Libc libc, Nic nic, SendBatch batch) {
        this.libc = libc;
        this.nic = nic;
        this.batch = batch;
        obstacle = !isWanted
                ? "The property " + XDP + " is false."
                : nic.mtu() > XdpSocket.MAX_MTU
                        ? "Weft uses it up to an MTU of " + XdpSocket.MAX_MTU + ", and longer frames gain more."
                        : "";
        qdiscs = obstacle.isEmpty() ? new Qdiscs(libc, nic) : null;
    }

    /** For people: why it does not use AF_XDP. It is empty if it does. */
    public String obstacle() {
        return obstacle;
    }

    /** Whether that is because another socket does. */
    public boolean isTakenByAnother() {
        return isTakenByAnother;
    }

    @Override
    public boolean hasRoom(int frames) {
        return batch.hasRoom(frames) && (xdp == null || xdp.hasRoom(frames));
    }

    @Override
    public void send(UnsafeBuffer header, int headerLength, UnsafeBuffer payload, int offset, int length) {
        long destination = header.getLong(0, ByteOrder.BIG_ENDIAN) >>> Short.SIZE;
        if (xdp == null || destination == nic.mac() || destination == Mac.BROADCAST) {
            batch.send(header, headerLength, payload, offset, length);
        } else {
            xdp.send(header, headerLength, payload, offset, length);
        }
    }

    @Override
    public void flush() {
        batch.flush();
        if (xdp != null) {
            xdp.flush();
            if (xdp.isBroken()) {
                giveUp("The interface is down.");
            }
        }
    }

    @Override
    public void close() {
        CloseHelper.closeAll(xdp, qdiscs);
    }

    /** Whether it has to be flushed again soon, though nothing will say so. */
    boolean needsPolling() {
        return xdp != null && xdp.isBlocked();
    }

    /** Follows what others do to the interface. After a refusal it tries less and less often. */
    void reconsider() {
        if (qdiscs == null) {
            return;
        }

        String qdisc = qdiscs.special();
        if (!qdisc.isEmpty()) {
            giveUp(
                    qdisc.equals(Qdiscs.UNKNOWN)
                            ? "The kernel does not say whether the interface's traffic is shaped. Allow AF_NETLINK."
                            : "AF_XDP would bypass the interface's queueing discipline (" + qdisc + ").");
        } else if (xdp == null
                && (Integer.bitCount(++turnsWithout) == 1 || turnsWithout % MAX_TURNS_BETWEEN_TRIES == 0)) {
            open();
        }
    }

    private void open() {
        try {
            xdp = new XdpSocket(libc, nic);
            obstacle = "";
            isTakenByAnother = false;
        } catch (XdpSocket.Refused e) {
            isTakenByAnother = e.errno == Libc.EBUSY;
            obstacle = switch (e.errno) {
                case Libc.EBUSY -> "Another socket has it on this interface.";
                case Libc.EAFNOSUPPORT -> "The kernel or sandbox does not have it. Allow AF_XDP.";
                case Libc.ENOBUFS -> "Too little memory may be locked. Allow 1 MiB for each process (ulimit -l).";
                default -> "The kernel refuses it: " + e.getMessage() + ".";
            };
        }
    }

    private void giveUp(String why) {
        CloseHelper.close(xdp);
        xdp = null;
        obstacle = why;
        isTakenByAnother = false;
        turnsWithout = 0;
    }
}
