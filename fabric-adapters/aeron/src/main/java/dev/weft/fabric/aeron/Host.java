package dev.weft.fabric.aeron;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.Poller;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The listening side of one directory: its lock, its driver, its socket, and who is let in. */
final class Host implements AutoCloseable {
    private static final int BACKLOG = 1024;
    private static final int MAX_LINK_ID = 999_999_999;
    private static final long REST_NS = TimeUnit.MILLISECONDS.toNanos(100);

    private final List<BrokerAttachment> attachments = new ArrayList<>();
    private final FabricListener listener;
    private final Poller poller;
    private final FabricCounters counters;
    private final int maxLinks;
    private final DirectoryClaim claim;
    private final EmbeddedDriver driver;
    private final ServerSocketChannel server;
    private final SelectionKey key;
    private int lastLinkId;
    private boolean ready;
    private boolean resting;
    private long restEndNs;

    Host(Layout wanted, FabricListener listener, Poller poller, FabricCounters counters, int maxLinks) {
        this.listener = listener;
        this.poller = poller;
        this.counters = counters;
        this.maxLinks = maxLinks;
        requireDriver();
        var made = new ArrayList<AutoCloseable>();
        try {
            claim = new DirectoryClaim(wanted.root());
            made.add(0, claim);
            claim.clear();
            SharedMemory.requireForStart(claim.layout());
            driver = new EmbeddedDriver(claim.layout());
            made.add(0, driver);
            ServerSocketChannel channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
            made.add(0, channel);
            SocketAddresses.use(claim.layout().socket(), address -> channel.bind(address, BACKLOG));
            Layout.shareWithGroup(claim.layout().socket());
            key = poller.register(channel.configureBlocking(false), SelectionKey.OP_ACCEPT, selected -> ready = true);
            server = channel;
            made.clear();
        } catch (FabricException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new FabricException(
                    "Cannot listen at " + wanted + ": " + Problems.describe(e)
                            + ". Choose a directory (--dir) that this user may write.",
                    e);
        } finally {
            CloseHelper.quietCloseAll(made);
        }
    }

    Layout layout() {
        return claim.layout();
    }

    EmbeddedDriver driver() {
        return driver;
    }

    FabricListener listener() {
        return listener;
    }

    /** Runs the driver's timers if they are due, and returns a newcomer if there is one that fits. */
    @Nullable
    BrokerAttachment poll(long nowNs) {
        if (resting && nowNs - restEndNs >= 0) {
            resting = false;
            key.interestOps(SelectionKey.OP_ACCEPT);
        }
        if (ready) {
            driver.stayAwake(nowNs);
        }
        if (driver.idleLimitNs(nowNs) == 0) {
            driver.poll(nowNs, attachments.stream().anyMatch(BrokerAttachment::isAsking));
        }
        return ready ? accept(nowNs) : null;
    }

    long idleLimitNs(long nowNs) {
        return Math.min(driver.idleLimitNs(nowNs), resting ? REST_NS : Long.MAX_VALUE);
    }

    void onMalformed() {
        counters.increment(FabricCounters.Event.MALFORMED);
    }

    void onReleased(BrokerAttachment attachment) {
        attachments.remove(attachment);
    }

    @Override
    public void close() {
        CloseHelper.closeAll(server, driver, claim);
    }

    private static void requireDriver() {
        try {
            Class.forName("io.aeron.driver.MediaDriver", false, Host.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new FabricException(
                    "Listening at an ipc:// URL needs Aeron's media driver. Add the dependency io.aeron:aeron-driver.",
                    e);
        }
    }

    private @Nullable BrokerAttachment accept(long nowNs) {
        ready = false;
        try {
            SocketChannel channel = server.accept();
            if (channel == null) {
                return null;
            }
            ready = true;
            return admit(new ControlSocket(channel, poller), nowNs);
        } catch (IOException e) {
            // Most likely out of descriptors, which trying again in every poll would not mend.
            counters.increment(FabricCounters.Event.REFUSED);
            resting = true;
            restEndNs = nowNs + REST_NS;
            key.interestOps(0);
            return null;
        }
    }

    private @Nullable BrokerAttachment admit(ControlSocket socket, long nowNs) {
        try {
            if (attachments.size() >= maxLinks) {
                throw new FabricException("The broker at " + layout() + " has reached its limit of " + maxLinks
                        + " links. Close some clients, or share one within each process.");
            }
            SharedMemory.requireForLink(layout(), (int)
                    attachments.stream().filter(BrokerAttachment::isOpening).count());
        } catch (FabricException e) {
            counters.increment(FabricCounters.Event.REFUSED);
            socket.send(ControlSocket.REFUSED + Problems.describe(e));
            socket.close();
            return null;
        }
        lastLinkId = lastLinkId % MAX_LINK_ID + 1;
        var attachment = new BrokerAttachment(this, socket, lastLinkId, nowNs);
        attachments.add(attachment);
        return attachment;
    }
}
