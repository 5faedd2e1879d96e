package dev.weft.broker.report;

import dev.weft.fabric.Internal;

/**
 * A link to a peer.
 *
 * @param inUse whether messages to the peer take this link
 * @param why why they take the link that they do, for people
 * @param answering whether its pings are answered
 * @param roundTripNs zero before the first
 * @param packets sent on this link, or -1 if its fabric cannot tell
 * @param retransmits likewise
 * @param windowBytes how much its fabric now lets be on its way, or -1 if it cannot tell
 * @param unacknowledgedBytes sent to the peer on any link, and not yet acknowledged
 * @param failovers how often messages to the peer have left a link that failed
 * @param messagesIn from the peer, on any link
 * @param messagesOut likewise
 */
@Internal
public record LinkReport(
        String peer,
        String fabric,
        String address,
        boolean inUse,
        String why,
        boolean answering,
        long roundTripNs,
        long packets,
        long retransmits,
        long windowBytes,
        long unacknowledgedBytes,
        long failovers,
        long messagesIn,
        long messagesOut) {}
