package dev.weft.broker.internal.endpoint;

import dev.weft.broker.internal.client.Client;
import dev.weft.broker.internal.client.Subscription;
import dev.weft.broker.internal.flow.StallClock;
import dev.weft.broker.internal.session.SendQueue;
import dev.weft.fabric.Capabilities;
import dev.weft.protocol.Wire;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Cuts off a client that has stopped, once it is in the way of others. A client on a network that is silent may be paused, as in a debugger, or
 * its host may be gone, and nothing tells the two apart. So it keeps its session for as long as nobody has to wait for it.
 */
final class ClientWatchdog {
    private static final long LONGEST_SILENCE_NS = TimeUnit.HOURS.toNanos(1);

    private final Client client;
    private final Duration stallLimit;
    private final StallClock stall = new StallClock();
    private boolean wasSilent;

    ClientWatchdog(Client client, Duration stallLimit) {
        this.client = client;
        this.stallLimit = stallLimit;
        if (client.link().capabilities().reach() != Capabilities.Reach.HOST) {
            client.session().silence().outlast(LONGEST_SILENCE_NS);
        }
    }

    void noteSilence() {
        if (wasSilent != client.isSilent()) {
            wasSilent = !wasSilent;
            client.subscriptions().forEach(Subscription::onSilenceChanged);
        }
    }

    /** A client is awaited if others must be told of its death, because it was publishing or may have replies to send. */
    void tick(long elapsedNs, boolean memoryExhausted, boolean isAwaited) {
        noteSilence();
        SendQueue replies = client.sendQueue;
        if (stall.advance(elapsedNs, memoryExhausted && !replies.isEmpty(), replies.progress())
                >= stallLimit.toNanos()) {
            client.cutOff(
                    "The client read no reply for " + stallLimit.toSeconds() + " s while others waited for memory.");
        } else if (wasSilent && isInTheWay(memoryExhausted, isAwaited)) {
            client.cutOff("The broker heard nothing from the client for "
                    + TimeUnit.NANOSECONDS.toMillis(client.session().silence().nanos())
                    + " ms, while others waited for it. It had died, or was paused or cut off.");
        }
    }

    private boolean isInTheWay(boolean memoryExhausted, boolean isAwaited) {
        boolean isSendingLarge = client.channel.inbound().hasArrivals();
        return ((isAwaited || isSendingLarge) && client.session().silence().nanos() > Wire.OUTAGE_LIMIT_NS)
                || (memoryExhausted && (isSendingLarge || !client.sendQueue.isEmpty()))
                || client.subscriptions().stream()
                        .anyMatch(each -> each.isHolding() || (memoryExhausted && each.keepsMemory()));
    }
}
