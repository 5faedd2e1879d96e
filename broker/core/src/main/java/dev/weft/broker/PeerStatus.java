package dev.weft.broker;

/**
 * A connected broker, whose interest is known here.
 *
 * @param fabric the scheme of the link that carries messages to it
 * @param roundTripNs the latest round trip through both brokers, or zero before the first
 */
public record PeerStatus(String name, String fabric, String address, long roundTripNs) {}
