package dev.weft.protocol;

import dev.weft.fabric.Link;

/**
 * One of a session's links.
 *
 * @param roundTripNs zero before the first
 */
public record LinkState(Link link, boolean inUse, boolean answering, long roundTripNs) {}
