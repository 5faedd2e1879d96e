package dev.weft.streams.simulation;

import dev.weft.streams.cluster.Replica;
import dev.weft.streams.cluster.ReplicatedLog;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * What Aeron Cluster promises, and no more: one order of commands, of which those that a leader has open when it is deposed may or may not be
 * committed. A deposed leader may go on thinking that it leads, and a member whose log is trimmed gets only a snapshot.
 */
final class Consensus {
    static final List<String> NAMES = List.of("a", "b", "c");
    static final int MEMBERS = NAMES.size();

    private static final Replica.Snapshot NO_SNAPSHOT = new Replica.Snapshot(0, new byte[0]);

    private final Agenda agenda;
    private final List<byte[]> committed = new ArrayList<>();
    private final ArrayDeque<byte[]> offered = new ArrayDeque<>();
    private final Member[] members = new Member[MEMBERS];
    private final Replica.Snapshot[] snapshots = {NO_SNAPSHOT, NO_SNAPSHOT, NO_SNAPSHOT};
    private final int trimAfter;
    private Member leader;
    private long term;

    Consensus(Agenda agenda) {
        this.agenda = agenda;
        trimAfter = agenda.random.nextInt(5, 80);
    }

    Member start(int place, Replica replica) {
        members[place] = new Member(place, replica);
        members[place].replay();
        return members[place];
    }

    /** It gets the newest snapshot of the others. */
    void wipe(int place) {
        snapshots[place] = NO_SNAPSHOT;
        snapshots[place] =
                Collections.max(Arrays.asList(snapshots), Comparator.comparingLong(Replica.Snapshot::position));
    }

    void depose() {
        for (int kept = agenda.random.nextInt(offered.size() + 1); kept > 0; kept--) {
            committed.add(offered.remove());
        }
        offered.clear();
        leader = null;
        long ofTerm = ++term;
        agenda.within(300, () -> {
            if (term == ofTerm && present().size() > MEMBERS / 2) {
                leader = agenda.anyOf(present());
                present().forEach(Member::feedSoon);
            }
        });
    }

    private List<Member> present() {
        return Stream.of(members)
                .filter(member -> member != null && !member.isCutOff)
                .toList();
    }

    private void onChanged(Member member) {
        if (leader == null || member.equals(leader) || present().size() <= MEMBERS / 2) {
            depose();
        }
    }

    final class Member implements ReplicatedLog {
        private final int place;
        private final Replica replica;
        private int applied = -1;
        private long leadingIn = -1;
        private boolean isCutOff;
        private boolean isDue;
        private CompletableFuture<Replica.Snapshot> taking;

        private Member(int place, Replica replica) {
            this.place = place;
            this.replica = replica;
        }

        void setCutOff(boolean cut) {
            isCutOff = cut;
            onChanged(this);
            feedSoon();
        }

        @Override
        public void offer(byte[] command) {
            long ofTerm = term;
            if (leadingIn == ofTerm) {
                offered.add(command);
                agenda.within(8, () -> {
                    if (term == ofTerm) {
                        committed.add(offered.remove());
                        present().forEach(Member::feedSoon);
                    }
                });
            }
        }

        @Override
        public void replay() {
            applied = -1;
            onChanged(this);
            feedSoon();
        }

        @Override
        public Status status() {
            return new Status(leader == null ? "electing" : equals(leader) ? "leader" : "follower", "", List.of());
        }

        @Override
        public List<String> members() {
            return NAMES;
        }

        @Override
        public List<String> fullDisks() {
            return List.of();
        }

        @Override
        public void close() {
            members[place] = null;
            onChanged(this);
        }

        private void feedSoon() {
            if (!isDue) {
                isDue = true;
                agenda.within(5, this::feed);
            }
        }

        private void feed() {
            isDue = false;
            if (!equals(members[place]) || isCutOff) {
                return;
            } else if (leadingIn >= 0 && leadingIn != term) {
                leadingIn = -1;
                replica.onLeading(false);
            }
            if (applied < 0) {
                taking = null;
                applied = (int) snapshots[place].position();
                replica.restore(snapshots[place]);
            }
            while (applied < committed.size() && replica.apply(committed.get(applied), applied + 1L)) {
                applied++;
            }
            if (applied < committed.size()) {
                feedSoon();
            } else if (equals(leader) && leadingIn < 0) {
                leadingIn = term;
                replica.onLeading(true);
            }
            if (taking == null && applied - snapshots[place].position() > trimAfter) {
                trim();
            }
        }

        private void trim() {
            CompletableFuture<Replica.Snapshot> asked = replica.snapshot();
            taking = asked;
            asked.thenAccept(snapshot -> {
                if (asked.equals(taking)) {
                    taking = null;
                    snapshots[place] = snapshot;
                }
            });
        }
    }
}
