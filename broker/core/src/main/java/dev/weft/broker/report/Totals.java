package dev.weft.broker.report;

import dev.weft.fabric.Internal;

/**
 * The whole broker, in figures.
 *
 * @param messagesOut one for each subscription and peer that a message went to
 * @param unwanted messages that had no subscriber
 * @param dropped messages that were not passed on for any other reason
 * @param denied connections, messages and subscriptions that permissions have refused
 */
@Internal
public record Totals(
        int clients,
        int subscriptions,
        int peers,
        long lanes,
        long messagesIn,
        long messagesOut,
        long bytesIn,
        long bytesOut,
        long unwanted,
        long dropped,
        long gaps,
        long denied,
        long memoryUsedBytes,
        long memoryBudgetBytes) {}
