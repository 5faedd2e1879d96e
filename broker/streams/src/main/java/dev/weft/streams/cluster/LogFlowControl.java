package dev.weft.streams.cluster;

import io.aeron.driver.AbstractMinMulticastFlowControl;
import io.aeron.logbuffer.LogBufferDescriptor;
import io.aeron.protocol.ErrorFlyweight;
import io.aeron.protocol.StatusMessageFlyweight;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The slowest follower sets the log's pace, or it would fall out of so short a buffer. But one that stands still while a majority waits for
 * more is left out for a while. If it falls too far behind, it catches up from the leader's disk.
 */
final class LogFlowControl extends AbstractMinMulticastFlowControl {
    private static final long PATIENCE_NS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LEFT_OUT_NS = TimeUnit.SECONDS.toNanos(5);

    private final int followersOfMajority;
    private final Map<Long, Follower> followers = new HashMap<>();

    private static final class Follower {
        long position;
        long heardNs;
        long inStepNs;
        long countsFromNs;

        Follower(long nowNs) {
            inStepNs = nowNs;
            countsFromNs = nowNs;
        }
    }

    LogFlowControl(int members) {
        super(false);
        followersOfMajority = members / 2;
    }

    @Override
    public long onStatusMessage(
            StatusMessageFlyweight status,
            InetSocketAddress address,
            long senderLimit,
            int initialTermId,
            int positionBitsToShift,
            long nowNs) {
        Follower sender = followers.computeIfAbsent(status.receiverId(), id -> new Follower(nowNs));
        sender.heardNs = nowNs;
        followers.values().removeIf(each -> nowNs - each.heardNs > LEFT_OUT_NS);
        for (Follower each : followers.values()) {
            if (countBeyond(each.position + status.receiverWindowLength() / 2) < followersOfMajority) {
                each.inStepNs = nowNs;
            } else if (nowNs - each.inStepNs > PATIENCE_NS) {
                each.countsFromNs = nowNs + LEFT_OUT_NS;
            }
        }
        long position = LogBufferDescriptor.computePosition(
                status.consumptionTermId(), status.consumptionTermOffset(), positionBitsToShift, initialTermId);
        if (position > sender.position) {
            sender.position = position;
            sender.inStepNs = nowNs;
        }
        short flags = status.flags();
        // Aeron stops waiting for a receiver that says that it leaves.
        status.flags(nowNs - sender.countsFromNs < 0 ? StatusMessageFlyweight.END_OF_STREAM_FLAG : flags);
        long limit = processStatusMessage(status, senderLimit, initialTermId, positionBitsToShift, nowNs, true);
        status.flags(flags);
        return limit;
    }

    @Override
    public void onTriggerSendSetup(StatusMessageFlyweight status, InetSocketAddress address, long nowNs) {
        processSendSetupTrigger(status, address, nowNs, true);
    }

    @Override
    public void onError(ErrorFlyweight error, InetSocketAddress address, long nowNs) {
        processError(error, address, nowNs, true);
    }

    private long countBeyond(long position) {
        return followers.values().stream()
                .filter(each -> each.position > position)
                .count();
    }
}
