package dev.weft.streams.cluster;

import dev.weft.broker.Broker;
import dev.weft.client.WeftOptions;

/** How a store connects to its own broker, which gives it the subjects that are reserved for stores. */
public final class StoreClient {
    private StoreClient() {}

    /** Without lanes, since what it passes on must not come back to it. */
    public static WeftOptions optionsFor(Broker broker) {
        return WeftOptions.defaults()
                .withUrls(broker.urls().get(0).toString())
                .withName(broker.storeName())
                .withLanes(false)
                .withFlushAtExit(false);
    }
}
