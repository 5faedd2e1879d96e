package dev.weft.broker.internal.group;

import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.routing.Interest;

/** One peer's part in one group: the room that it has told of, and the room that it has been told of. */
final class GroupHost {
    final Peer peer;

    /** How many members it has. */
    int memberCount;

    /** Whether jobs wait there that no publisher could send again. */
    boolean hasUnretained;

    /** Whether it has been sent a job. */
    boolean wasSentTo;

    /** Whether it has sent one. */
    boolean hasSent;

    int toldFree;
    int toldSpare;

    private long free;
    private long spare;
    private long underWay;

    private int arrived;

    GroupHost(Peer peer) {
        this.peer = peer;
    }

    boolean hasRoom(boolean withSpare, long least) {
        return isAvailable() && free + (withSpare ? spare : 0) - underWay > least;
    }

    boolean isAvailable() {
        return memberCount > 0 && !peer.isSilent();
    }

    void send(QueuedMessage job, Interest interest) {
        underWay++;
        wasSentTo = true;
        if (job.publisher != null) {
            job.publisher.onSentTo(peer.slot);
            job.setCallId(job.publisher.settle(job.callId));
        }
        peer.sendQueue.enqueue(job, interest.pattern);
    }

    void onRecalled() {
        underWay = Math.max(0, underWay - 1);
    }

    void onRoom(int nowFree, int nowSpare, int arrivedThere) {
        free = nowFree;
        spare = nowSpare;
        underWay = Math.max(0, underWay - arrivedThere);
    }

    void onLastMemberLeft() {
        free = 0;
        spare = 0;
        underWay = 0;
    }

    void onArrival() {
        hasSent = true;
        arrived++;
    }

    /** The peer forgets what it was told when this broker's last member leaves. */
    void onLastLocalMemberLeft() {
        toldFree = 0;
        toldSpare = 0;
        arrived = 0;
    }

    /**
     * Tells of more room when the peer has used half of its share, and of none when it has just sent something. A peer that
     * sends nothing may so believe in room that is gone, which costs its next message a hop and spares a record for each
     * message here.
     */
    void tell(long groupId, int nowFree, int nowSpare) {
        int believed = toldFree - arrived;
        boolean more = nowFree > 0 && nowFree >= 2L * believed;
        boolean none = nowFree == 0 && believed > 0 && arrived > 0;
        if (more || none || (nowSpare > 0 && believed + toldSpare <= 0)) {
            peer.control().room(groupId, nowFree, nowSpare, arrived);
            toldFree = nowFree;
            toldSpare = nowSpare;
            arrived = 0;
        }
    }
}
