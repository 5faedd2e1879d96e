package dev.weft.client;

/** A receiver whose handler runs only inside {@link #poll}. One that is not polled is a slow subscriber. */
public interface PolledReceiver extends Receiver {
    /**
     * Shows the handler some of the messages that wait, on this thread, and returns how many. It never waits.
     *
     * @throws WeftException if the subscription has ended with an error; or whatever the handler threw, which ends it too
     */
    int poll();
}
