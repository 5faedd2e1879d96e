package dev.weft.broker.report;

import dev.weft.fabric.Internal;

/**
 * A connected client.
 *
 * @param id of its session, in hexadecimal
 * @param name what it calls itself
 * @param identity what it has proved to be, as permissions name it
 * @param messagesIn what it has sent
 * @param messagesOut what it was given
 * @param queuedBytes what waits in the broker for it
 * @param roundTripNs zero before the first
 */
@Internal
public record ClientReport(
        String id,
        String name,
        String identity,
        String fabric,
        String address,
        int subscriptions,
        long messagesIn,
        long messagesOut,
        long queuedBytes,
        long denied,
        long roundTripNs) {}
