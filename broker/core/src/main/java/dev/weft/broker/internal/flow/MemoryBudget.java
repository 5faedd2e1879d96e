package dev.weft.broker.internal.flow;

import dev.weft.broker.BrokerSettings;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.PayloadStore;
import dev.weft.protocol.Window;
import dev.weft.protocol.Wire;
import java.util.List;

/**
 * Divides the memory budget into four equal pools: small and large messages, from clients and from peers.
 *
 * <p>What comes from a peer goes only to local subscribers. With pools of its own it drains whatever the mesh does, so
 * two full brokers cannot wait for each other. First allowances take at most half of a small pool, so that idle senders
 * cannot hoard it. With more senders than that has room for, the rest of each least allowance is outside the budget.
 */
public final class MemoryBudget {

    private static final int CLIENT_WINDOW = 512 * 1024;
    private static final int PEER_WINDOW = 1024 * 1024;
    private static final int HIGH_MARK = 1024 * 1024;
    private static final int MAX_SPARE_PAYLOAD_BYTES = 32 * 1024 * 1024;

    private final PayloadStore payloads;
    private final Intake fromClients;
    private final Intake fromPeers;
    private final List<MemoryPool> pools;

    private final long highMark;
    private final long loan;

    public MemoryBudget(BrokerSettings settings) {
        long share = settings.memoryBudgetBytes() / 4;
        loan = share / 2;

        payloads = new PayloadStore(Math.min(MAX_SPARE_PAYLOAD_BYTES, share / 4));
        fromClients = intake(share, settings.maxClients(), CLIENT_WINDOW, settings);
        fromPeers = intake(share, Wire.MAX_PEERS, PEER_WINDOW, settings);
        pools = List.of(fromClients.small(), fromClients.large(), fromPeers.small(), fromPeers.large());
        highMark = Math.min(HIGH_MARK, share / 16);
    }

    public Intake fromClients() {
        return fromClients;
    }

    public Intake fromPeers() {
        return fromPeers;
    }

    /** The backlog at which publishers are held, unless many queues have one. */
    public long highMark() {
        return highMark;
    }

    /** What the backlogs of all subscriptions and groups share. */
    long backlogBytes() {
        return fromClients.small().limit() / 4;
    }

    /** The most that a group keeps while it has no member. */
    public long maxVacantBytes() {
        return fromClients.small().limit() / 2;
    }

    /** For the numbers by which repeats are known, besides the budget. */
    public long maxNumberBytes() {
        return fromClients.small().limit() / 4;
    }

    public long usedBytes() {
        return pools.stream().mapToLong(MemoryPool::used).sum();
    }

    /** A store and a gateway each get a quarter of each pool of large messages. Returns its size. */
    public long lend() {
        fromClients.large().cede(loan / 2);
        fromPeers.large().cede(loan / 2);
        return loan;
    }

    public void takeBack() {
        fromClients.large().cede(-loan / 2);
        fromPeers.large().cede(-loan / 2);
    }

    /** Whether a sender has had to wait for memory since the last call. */
    public boolean pollExhausted() {
        boolean exhausted = false;
        for (int i = 0; i < pools.size(); i++) {
            exhausted |= pools.get(i).pollRefused();
        }
        return exhausted;
    }

    public void tick() {
        payloads.tick();
    }

    private Intake intake(long share, int senders, int widestWindow, BrokerSettings settings) {
        int paid = (int) Math.min(widestWindow, share / 2 / senders);
        int window = Math.max(Intake.MIN_WINDOW, paid);
        return new Intake(
                window,
                new Window.Growth(widestWindow, new MemoryPool(share / 8)),
                window - paid,
                new MemoryPool(share),
                new MemoryPool(share),
                settings.maxMessageBytes(),
                payloads);
    }
}
