package dev.weft.broker.internal;

/** One client's subscription. */
final class Subscription {
    final Client client;
    final int id;
    final Interest interest;

    /** The mesh's sync that makes it active. */
    long syncToken;

    boolean ended;

    private long lastProgress;
    private long stalledNs;

    Subscription(Client client, int id, int credit, byte[] pattern) {
        this.client = client;
        this.id = id;
        interest = new Interest(new Outlet(client, id, credit, client.hub), pattern);
    }

    Outlet outlet() {
        return interest.outlet;
    }

    /**
     * Moves the stall clock on, and returns how long publishers have waited for this subscription without progress. They
     * wait for it when it holds them, and also when it keeps memory that they need.
     */
    long stalledNs(long elapsedNs, boolean memoryExhausted) {
        long progress = outlet().progress();
        boolean inTheWay = outlet().isHolding() || (memoryExhausted && !outlet().isEmpty());
        stalledNs = inTheWay && progress == lastProgress ? stalledNs + elapsedNs : 0;
        lastProgress = progress;
        return stalledNs;
    }
}
