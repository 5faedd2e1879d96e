package dev.weft.harness.bench;

import dev.weft.harness.process.ProcessGroup;

/** A process that holds connections, each with one subscription and no traffic. It fails if one is lost. */
public final class IdleClients {
    private IdleClients() {}

    /** Returns once all are subscribed. */
    public static void start(ProcessGroup group, Side side, int count) {
        side.start(group, "idle", "bench")
                .order(Worker.Order.LISTEN.with(Content.MIN_SIZE, count))
                .await(Worker.GRACE);
    }
}
