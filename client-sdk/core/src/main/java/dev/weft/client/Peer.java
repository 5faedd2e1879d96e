package dev.weft.client;

import java.time.Duration;

/**
 * A broker that the client's broker is connected to.
 *
 * @param fabric what carries messages to it, such as {@code omx} or {@code tcp}
 * @param why why that fabric is the one in use, for people
 * @param roundTrip the latest between the two brokers, or zero before the first
 */
public record Peer(String name, String fabric, String address, String why, Duration roundTrip) {}
