package dev.weft.protocol.gateway;

import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.protocol.MemoryPool;
import java.util.List;

/** Serves the clients of another protocol on a broker's thread. Its fabric only listens, and accepts {@link GatewayLink}s. */
public interface Gateway extends FabricProvider {
    /** Where it is to listen. */
    List<FabricUrl> urls();

    /** Comes before its fabric is opened. The pool is its share of the broker's budget. */
    void onAttached(String brokerName, int maxClients, int maxMessageBytes, MemoryPool memory);

    /** Where the clients of other brokers can reach it, once it listens. */
    List<FabricUrl> advertised();

    /** Hears where the gateways of the other brokers are, whenever that changes. */
    void onSiblings(List<FabricUrl> urls);

    /** Hears when somebody in the mesh begins or ceases to listen to a pattern that begins with {@code $}, as those of the stores do. It comes in the midst of the broker's work. */
    void onSystemInterest(String pattern, boolean hasBegun);
}
