package dev.weft.broker;

/**
 * A connected broker, whose interest is known here.
 *
 * @param fabric the scheme of the link that carries messages to it
 * @param why why that link is the one in use, for people
 * @param roundTripNs the latest round trip through both brokers, or zero before the first
 */
public record PeerStatus(String name, String fabric, String address, String why, long roundTripNs) {}
