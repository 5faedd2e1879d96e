package dev.weft.broker.internal.group;

import dev.weft.broker.internal.mesh.Mesh;
import java.util.ArrayList;
import java.util.List;

/**
 * Tells the peers of the room that one group's members have here. Most peers of a large mesh never send it a job. Those are told only when
 * the room has doubled, and so are not visited for each job.
 */
final class RoomAdvertiser {
    private final long groupId;
    private final GroupMembership members;
    private final Mesh mesh;
    private final List<GroupHost> senders = new ArrayList<>(0);

    // What the others believe: the least free room, and whether any knows of no place at all.
    private long leastFree;
    private boolean isAnyUntold = true;

    RoomAdvertiser(long groupId, GroupMembership members, Mesh mesh) {
        this.groupId = groupId;
        this.members = members;
        this.mesh = mesh;
    }

    void onArrival(GroupHost from) {
        if (!from.hasSent) {
            senders.add(from);
        }
        from.onArrival();
    }

    /** A peer has joined, or all have forgotten what they were told. */
    void startOver() {
        leastFree = 0;
        isAnyUntold = true;
    }

    void forget(GroupHost host) {
        senders.remove(host);
    }

    void advertise(int free, int spare) {
        if ((free > 0 && free >= 2 * leastFree) || (spare > 0 && isAnyUntold)) {
            tellAll(free, spare);
        } else {
            for (int i = 0; i < senders.size(); i++) {
                senders.get(i).tell(groupId, free, spare);
            }
        }
    }

    private void tellAll(int free, int spare) {
        leastFree = Integer.MAX_VALUE;
        isAnyUntold = false;
        for (int i = 0; i < mesh.size(); i++) {
            GroupHost host = members.hostOf(mesh.peer(i));
            host.tell(groupId, free, spare);
            if (!host.hasSent) {
                leastFree = Math.min(leastFree, host.toldFree);
                isAnyUntold |= host.toldFree == 0 && host.toldSpare == 0;
            }
        }
    }
}
