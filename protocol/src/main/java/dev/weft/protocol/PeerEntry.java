package dev.weft.protocol;

/** One row of a broker's list of its peers. */
public record PeerEntry(String name, String fabric, String address, String why, long roundTripNs, long incarnation) {}
