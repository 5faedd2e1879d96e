package dev.weft.fabric.aeron;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricListener;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Poller;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The listening side of one directory: it keeps its files in place, and decides who is let in. */
final class Host implements AutoCloseable {
    private static final int MAX_LINK_ID = 999_999_999;
    private static final long REST_NS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long CHECK_INTERVAL_NS = TimeUnit.SECONDS.toNanos(1);

    /** The present one is last. The others go with their last link. */
    private final List<Generation> generations = new ArrayList<>();

    private final FabricUrl url;
    private final FabricListener listener;
    private final Poller poller;
    private final FabricCounters counters;
    private final int maxLinks;
    private final DirectoryClaim claim;
    private String trouble = "";
    private int lastLinkId;
    private boolean ready;
    private boolean resting;
    private long restEndNs;
    private long checkedNs;

    Host(FabricUrl url, FabricListener listener, Poller poller, FabricCounters counters, int maxLinks) {
        this.url = url;
        this.listener = listener;
        this.poller = poller;
        this.counters = counters;
        this.maxLinks = maxLinks;
        Layout wanted = Layout.of(url);
        requireDriver();
        DirectoryClaim unused = null;
        try {
            claim = new DirectoryClaim(wanted.root());
            unused = claim;
            generations.add(new Generation(claim, poller, () -> ready = true));
            unused = null;
        } catch (FabricException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new FabricException(
                    "Cannot listen at " + wanted + ": " + Problems.describe(e)
                            + ". Choose a directory (--dir) that this user may write.",
                    e);
        } finally {
            CloseHelper.quietClose(unused);
        }
    }

    Layout layout() {
        return claim.layout();
    }

    FabricListener listener() {
        return listener;
    }

    /** Runs the timers that are due, and returns a newcomer if there is one that fits. */
    @Nullable
    BrokerAttachment poll(long nowNs) {
        if (resting && nowNs - restEndNs >= 0) {
            resting = false;
            present().key.interestOps(SelectionKey.OP_ACCEPT);
        }
        if (!ready && nsUntilCheck(nowNs) == 0) {
            checkFiles(nowNs);
        }
        if (ready) {
            present().driver.stayAwake(nowNs);
        }
        for (int i = generations.size() - 1; i >= 0; i--) {
            Generation generation = generations.get(i);
            generation.poll(nowNs);
            if (generation.attachments.isEmpty() && generation.isRetired()) {
                generations.remove(i).close();
            }
        }
        return ready ? accept(nowNs) : null;
    }

    long idleLimitNs(long nowNs) {
        long limitNs = Math.min(nsUntilCheck(nowNs), resting ? REST_NS : Long.MAX_VALUE);
        for (int i = 0; i < generations.size(); i++) {
            limitNs = Math.min(limitNs, generations.get(i).driver.idleLimitNs(nowNs));
        }
        return limitNs;
    }

    void onMalformed() {
        counters.increment(FabricCounters.Event.MALFORMED);
    }

    @Override
    public void close() {
        try (claim) {
            CloseHelper.closeAll(generations);
        }
    }

    private Generation present() {
        return generations.get(generations.size() - 1);
    }

    /** The first check has no time before it, and the clock may have any sign. */
    private long nsUntilCheck(long nowNs) {
        return Math.max(0, CHECK_INTERVAL_NS - Math.abs(nowNs - checkedNs));
    }

    private void checkFiles(long nowNs) {
        checkedNs = nowNs;
        String found = present().isIntact() ? "" : remakeFiles();
        if (!found.equals(trouble)) {
            trouble = found;
            if (!found.isEmpty()) {
                Problems.warn(found);
            }
            listener.onUnreachable(url, found);
        }
    }

    /** Returns why that failed, or nothing. */
    private String remakeFiles() {
        Generation older = present();
        try {
            claim.renew(older.user);
            generations.add(new Generation(claim, poller, () -> ready = true));
        } catch (IOException | RuntimeException e) {
            return "No new client can reach " + layout() + ", whose files were deleted and cannot be made again: "
                    + Problems.describe(e);
        }
        present().driver.takeIdsAfter(older.driver);
        older.retire();
        Problems.warn(
                "Files at " + layout() + " were deleted, and have been made again."
                        + " If systemd did that at a logout, run the broker as a system user, or set RemoveIPC=no in logind.conf.");
        return "";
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
            SocketChannel channel = present().server.accept();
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
            present().key.interestOps(0);
            return null;
        }
    }

    private @Nullable BrokerAttachment admit(ControlSocket socket, long nowNs) {
        checkFiles(nowNs); // a client would wait for seconds for a control file that has gone
        List<BrokerAttachment> attachments = present().attachments;
        try {
            if (!trouble.isEmpty()) {
                throw new FabricException(trouble);
            }
            if (generations.stream().mapToInt(each -> each.attachments.size()).sum() >= maxLinks) {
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
        var attachment = new BrokerAttachment(this, present(), socket, lastLinkId, nowNs);
        attachments.add(attachment);
        return attachment;
    }
}
