package dev.weft.server;

import dev.weft.broker.Broker;
import dev.weft.nats.NatsGateway;
import dev.weft.streams.StreamStore;
import java.util.List;
import java.util.Optional;

/**
 * One of the running brokers of this process. In a list of them the main broker comes first.
 *
 * @param partition the name of its partition, or {@link #MAIN}
 * @param store its streams, if it keeps any
 * @param nats its gateway, if it has NATS ports
 */
public record NamedBroker(String partition, Broker broker, Optional<StreamStore> store, Optional<NatsGateway> nats) {
    /** What metrics and pages call the main broker. No partition may have this name. */
    public static final String MAIN = "default";

    /** Where NATS clients reach it, as they write that. */
    public List<String> natsUrls() {
        return nats.isEmpty() ? List.of() : nats.get().clientUrls();
    }
}
