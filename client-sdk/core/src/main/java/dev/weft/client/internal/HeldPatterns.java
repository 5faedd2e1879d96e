package dev.weft.client.internal;

import dev.weft.protocol.Subjects;
import java.util.ArrayList;
import java.util.List;

/** The patterns that the broker has told this client to hold back on, each with what it may still send. */
final class HeldPatterns {
    private final List<Hold> holds = new ArrayList<>();

    private static final class Hold {
        final long id;
        final byte[] pattern;
        long permit;

        Hold(long id, byte[] pattern, long permit) {
            this.id = id;
            this.pattern = pattern;
            this.permit = permit;
        }
    }

    void place(long id, int permit, byte[] pattern) {
        release(id);
        holds.add(new Hold(id, pattern, permit));
    }

    void release(long id) {
        holds.removeIf(hold -> hold.id == id);
    }

    boolean covers(Topic topic) {
        for (int i = 0; topic.canBeHeld() && i < holds.size(); i++) {
            if (Subjects.matches(holds.get(i).pattern, topic.subject)) {
                return true;
            }
        }
        return false;
    }

    /** Whether a message may go, in which case it is charged to every hold on its subject. */
    boolean tryPass(Topic topic, int cost) {
        if (holds.isEmpty() || !topic.canBeHeld()) {
            return true;
        }
        for (int i = 0; i < holds.size(); i++) {
            Hold hold = holds.get(i);
            if (hold.permit <= 0 && Subjects.matches(hold.pattern, topic.subject)) {
                return false;
            }
        }
        for (int i = 0; i < holds.size(); i++) {
            Hold hold = holds.get(i);
            if (Subjects.matches(hold.pattern, topic.subject)) {
                hold.permit -= cost;
            }
        }
        return true;
    }
}
