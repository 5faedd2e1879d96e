package dev.weft.protocol;

import static dev.weft.protocol.ProtocolException.unexpected;

import java.util.List;

/** Acts on what a {@link RecoveryWriter} writes. A record that a handler does not take breaks the protocol. */
public interface RecoveryHandler {
    default void onResume(Resume resume) {
        throw unexpected("Resume");
    }

    default void onResumed(long publisherId, int epoch, boolean knewFormer, List<Long> peers) {
        throw unexpected("Resumed");
    }

    default void onCheckpoint(long token, long floor, boolean idle) {
        throw unexpected("Checkpoint");
    }

    default void onConfirmed(long token) {
        throw unexpected("Confirmed");
    }

    default void onFloor(long publisherId, long floor) {
        throw unexpected("Floor");
    }

    default void onReceipt(long token, boolean answer) {
        throw unexpected("Receipt");
    }

    default void onClaims(long publisherId, long groupId, List<Long> numbers) {
        throw unexpected("Claims");
    }

    default void onHosted(long publisherId, long groupId, long incarnation) {
        throw unexpected("Hosted");
    }

    default void onDeparture(long publisherId, boolean lossy, boolean unstored, long ageNs) {
        throw unexpected("Departure");
    }

    default void onAsk(long groupId, byte[] pattern) {
        throw unexpected("Ask");
    }

    default void onMissing(long groupId, long ageNs, byte[] pattern) {
        throw unexpected("Missing");
    }

    default void onSighting(long incarnation, long ageNs) {
        throw unexpected("Sighting");
    }

    default void onDischarged(long incarnation) {
        throw unexpected("Discharged");
    }

    default void onFence() {
        throw unexpected("Fence");
    }

    default void onMeshed() {
        throw unexpected("Meshed");
    }

    default void onBacklog(long groupId, long publisherId, boolean present) {
        throw unexpected("Backlog");
    }

    default void onVacancy(long leftNs, Terms terms) {
        throw unexpected("Vacancy");
    }

    default void onSilent(long clientId) {
        throw unexpected("Silent");
    }

    default void onCaptured(long streamId, List<String> patterns) {
        throw unexpected("Captured");
    }

    default void onSummary(long alarms, long streams, int peers, byte[] addresses) {
        throw unexpected("Summary");
    }

    default void onAlarm(long number) {
        throw unexpected("Alarm");
    }

    default void onRoots(long bits) {
        throw unexpected("Roots");
    }

    default void onUnused(boolean on) {
        throw unexpected("Unused");
    }

    default void onMorePeers() {
        throw unexpected("MorePeers");
    }
}
