package dev.weft.broker;

import java.util.List;

/**
 * A broker at one moment.
 *
 * @param holds how many patterns publishers are held on, here or by a peer
 * @param memoryUsedBytes what waiting messages take, plus what is promised to senders
 */
public record BrokerStatus(
        String name,
        int clients,
        int subscriptions,
        int holds,
        long memoryUsedBytes,
        long memoryBudgetBytes,
        List<PeerStatus> peers) {}
