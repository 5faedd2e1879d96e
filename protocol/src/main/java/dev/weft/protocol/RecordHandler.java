package dev.weft.protocol;

import static dev.weft.protocol.ProtocolException.unexpected;

import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.sbe.Trouble;
import java.util.List;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Acts on the records of a {@link Channel}. A record that a handler does not take breaks the protocol. */
public interface RecordHandler extends RecoveryHandler {
    /**
     * A run of small messages, or one whole large one. Its bytes have just been given back to the intake's pools, so a handler that keeps them takes
     * them again.
     *
     * @param largePayload the payload, which the handler may keep, if it came in chunks; otherwise it is in the view
     */
    void onMessage(MessageView message, byte @Nullable [] largePayload);

    default void onHold(long holdId, int permit, byte[] pattern) {
        throw unexpected("Hold");
    }

    default void onRelease(long holdId) {
        throw unexpected("Release");
    }

    default void onSlowStart(boolean on) {
        throw unexpected("SlowStart");
    }

    default void onSync(long token) {
        throw unexpected("Sync");
    }

    default void onSynced(long token) {
        throw unexpected("Synced");
    }

    default void onGoodbye(boolean complete) {
        throw unexpected("Goodbye");
    }

    default void onSubscribe(int subscriptionId, int credit, Terms terms) {
        throw unexpected("Subscribe");
    }

    default void onSubscribed(int subscriptionId) {
        throw unexpected("Subscribed");
    }

    default void onUnsubscribe(int subscriptionId, long taken) {
        throw unexpected("Unsubscribe");
    }

    default void onCredit(int subscriptionId, int bytes) {
        throw unexpected("Credit");
    }

    default void onNotice(int subscriptionId, Trouble trouble, String detail) {
        throw unexpected("Notice");
    }

    default void onListPeers() {
        throw unexpected("ListPeers");
    }

    default void onPeerList(List<PeerEntry> peers) {
        throw unexpected("PeerList");
    }

    default void onInterest(boolean wanted, Policy policy, int bufferBytes, byte[] pattern) {
        throw unexpected("Interest");
    }

    default void onShed(long messages, Policy policy, int bufferBytes, byte[] pattern) {
        throw unexpected("Shed");
    }

    default void onDemand(int subscriptionId, long taken, long wanted) {
        throw unexpected("Demand");
    }

    default void onDropped(int subscriptionId, long messages) {
        throw unexpected("Dropped");
    }

    default void onFinish(int subscriptionId) {
        throw unexpected("Finish");
    }

    default void onWatch(long clientId) {
        throw unexpected("Watch");
    }

    default void onLeave() {
        throw unexpected("Leave");
    }

    default void onSettle(long moveId) {
        throw unexpected("Settle");
    }

    default void onCut(long moveId, long clientId, long key, List<Long> peers) {
        throw unexpected("Cut");
    }

    default void onMarker(long moveId) {
        throw unexpected("Marker");
    }

    default void onMissed() {
        throw unexpected("Missed");
    }

    default void onMembership(boolean present, Terms terms) {
        throw unexpected("Membership");
    }

    default void onRoom(long groupId, int free, int spare, int arrived) {
        throw unexpected("Room");
    }

    default void onGroupStalled(long groupId) {
        throw unexpected("GroupStalled");
    }

    default void onPresence(long clientId, boolean present) {
        throw unexpected("Presence");
    }

    default void onBarrier(long token, boolean answer) {
        throw unexpected("Barrier");
    }

    default void onAddress(long incarnation, String url) {
        throw unexpected("Address");
    }

    default void onChain(List<Hop> hops) {
        throw unexpected("Chain");
    }

    /** The bytes are good only until the call returns. */
    default void onPart(long sessionId, int transferId, int start, DirectBuffer bytes) {
        throw unexpected("Part");
    }

    default void onTraits(boolean takesLanes, boolean neverSleeps, int cores) {
        throw unexpected("Traits");
    }

    default void onCrowded(int threads, int cores) {
        throw unexpected("Crowded");
    }

    default void onLaneOffer(LaneOffer offer) {
        throw unexpected("LaneOffer");
    }

    default void onLaneAnswer(long laneId, int slot, boolean ready) {
        throw unexpected("LaneAnswer");
    }

    default void onLaneOpen(long laneId, int slot) {
        throw unexpected("LaneOpen");
    }

    default void onLaneClosed(long laneId, long readerId, long readTo) {
        throw unexpected("LaneClosed");
    }

    /** An empty pattern begins a new set of rules, or if it allows, puts that in force. */
    default void onRule(boolean allows, byte[] pattern) {
        throw unexpected("Rule");
    }

    default void onDenied(byte[] subject) {
        throw unexpected("Denied");
    }

    default void onInspect() {
        throw unexpected("Inspect");
    }

    default void onDisconnect(long clientId, String reason) {
        throw unexpected("Disconnect");
    }

    default void onDisconnected(boolean found, String denial) {
        throw unexpected("Disconnected");
    }

    default void onLag(byte[] consumer) {
        throw unexpected("Lag");
    }

    default void onReport(byte[] part, boolean last, boolean denied) {
        throw unexpected("Report");
    }
}
