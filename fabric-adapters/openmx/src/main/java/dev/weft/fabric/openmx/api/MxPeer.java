package dev.weft.fabric.openmx.api;

import java.time.Duration;
import java.util.List;

/**
 * An entry of the peer table. Names come from the network, so escape them before showing them.
 *
 * @param mac the address of its interface
 * @param names none until it has answered, and several if several Weft processes share the interface
 * @param brokers the Weft brokers on the interface
 * @param silence how long ago it last announced itself or told its name
 */
public record MxPeer(String mac, List<String> names, List<Broker> brokers, Duration silence) {
    /**
     * A Weft broker.
     *
     * @param endpoint where it listens
     * @param name its name, or empty until it has answered
     */
    public record Broker(int endpoint, String name) {}
}
