package dev.weft.protocol;

/**
 * One receiver of a payload that is relayed.
 *
 * @param incarnation the broker
 * @param sessionId its id for its session with the origin. It is never used again, so a late part cannot get into another payload
 * @param transferId the origin's offer in that session
 */
public record Hop(long incarnation, long sessionId, int transferId) {}
