package dev.weft.client.internal.loop;

import reactor.core.scheduler.NonBlocking;

/** Reactor refuses to block on it, which in an inline handler would be for ever. */
public final class PollingThread extends Thread implements NonBlocking {
    public PollingThread(Runnable body) {
        super(body, "weft-poller");
    }

    public static boolean isCurrent() {
        return Thread.currentThread() instanceof PollingThread;
    }
}
