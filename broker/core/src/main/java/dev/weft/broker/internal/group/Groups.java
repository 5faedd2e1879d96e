package dev.weft.broker.internal.group;

import dev.weft.broker.BrokerSettings;
import dev.weft.broker.DropReason;
import dev.weft.broker.internal.flow.Holds;
import dev.weft.broker.internal.flow.MemoryBudget;
import dev.weft.broker.internal.flow.MessagePool;
import dev.weft.broker.internal.flow.QueuedMessage;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.routing.Journal;
import dev.weft.broker.internal.routing.Router;
import dev.weft.broker.internal.routing.RoutingTable;
import dev.weft.broker.internal.stats.Counters;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongLongConsumer;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** Every group that has a member somewhere in the mesh, or had one within the grace. Those at rest cost a cycle nothing. */
public final class Groups {
    /** Choosing a member looks at each, so their number is limited. */
    public static final int MAX_LOCAL_MEMBERS = 1024;

    /** Beyond so many groups without a member, the grace of the oldest ends early. */
    private static final int MAX_VACANT = 10_000;

    final Mesh mesh;
    final RoutingTable table;
    final Router router;
    final Journal journal;
    final MessagePool messages;
    final Holds holds;
    final MemoryBudget budget;
    final Counters counters;
    final NanoClock clock;
    final Duration stallLimit;

    private final Duration grace;
    private final Map<Long, Group> inOrder = new LinkedHashMap<>();
    private final Long2ObjectHashMap<Group> byId = new Long2ObjectHashMap<>();
    private final List<Group> awake = new ArrayList<>();

    /** Those where messages wait, and those that have been woken since the last tick. */
    private final List<Group> ticked = new ArrayList<>();

    /** When the grace of each group without a member ends. */
    private final Map<Group, Long> vacant = new LinkedHashMap<>();

    private boolean evacuating;

    public Groups(
            BrokerSettings settings,
            Mesh mesh,
            RoutingTable table,
            Router router,
            Journal journal,
            MessagePool messages,
            Holds holds,
            MemoryBudget budget,
            Counters counters,
            NanoClock clock) {
        this.mesh = mesh;
        this.table = table;
        this.router = router;
        this.journal = journal;
        this.messages = messages;
        this.holds = holds;
        this.budget = budget;
        this.counters = counters;
        this.clock = clock;
        stallLimit = settings.stallLimit();
        grace = settings.groupGrace();
    }

    @Nullable
    public Group find(long id) {
        return byId.get(id);
    }

    public Group obtain(Terms terms) {
        long id = terms.groupId();
        Group group = byId.get(id);
        if (group == null) {
            group = new Group(terms, id, this);
            byId.put(id, group);
            inOrder.put(id, group);
            table.add(group.interest);
        }
        return group;
    }

    /** Counts a job that nobody will do, and tells the requester if it is a request. */
    public void drop(QueuedMessage job, DropReason reason, Kind answer) {
        router.drop(job, reason, answer);
    }

    public boolean isFull(Terms terms) {
        Group group = terms.isGroup() ? find(terms.groupId()) : null;
        return group != null && group.members.local.size() >= MAX_LOCAL_MEMBERS;
    }

    void wake(Group group) {
        if (!group.isAwake) {
            group.isAwake = true;
            awake.add(group);
        }
        if (!group.isTicked) {
            group.isTicked = true;
            ticked.add(group);
        }
    }

    public void onPeerJoined(Peer peer) {
        long nowNs = clock.nanoTime();
        vacant.forEach((group, endNs) -> peer.recovery().vacancy(Math.max(0, endNs - nowNs), group.terms));
        inOrder.values().forEach(group -> group.onPeerJoined(peer));
    }

    public void onVacancy(Terms terms, long leftNs) {
        if (find(terms.groupId()) == null && !grace.isZero()) {
            Group group = obtain(terms);
            vacant.put(group, clock.nanoTime() + Math.min(leftNs, grace.toNanos()));
            wake(group);
        }
    }

    /** Jobs and requests turn to other members while a peer is silent. */
    public void onSilenceChanged(Peer peer) {
        if (peer.isSilent()) {
            recall(peer);
        }
        inOrder.values().forEach(this::wake);
    }

    public void onPeerLeft(Peer peer, boolean hasLeftInOrder) {
        recall(peer);
        inOrder.values().forEach(group -> group.onPeerLeft(peer, hasLeftInOrder));
    }

    public void onResume(Publisher publisher) {
        ticked.forEach(group -> group.onResume(publisher));
    }

    /** The publisher has left this broker, and will not send again what waits here. */
    public void onUnretained(Publisher publisher) {
        ticked.stream().filter(group -> group.interest.isFedBy(publisher)).forEach(Group::onUnretained);
    }

    /**
     * Tells the peers of the groups for whose members there the publisher's jobs may wait here, so that its loss is a gap for those.
     *
     * @return the serial of the oldest job that the publisher should keep, or the highest there can be
     */
    public long announceBacklogs(Publisher publisher) {
        long oldest = Long.MAX_VALUE;
        for (int i = 0; i < ticked.size(); i++) {
            Group group = ticked.get(i);
            if (group.queue.own.isEmpty() || !group.members.local.isEmpty() || !group.interest.isFedBy(publisher)) {
                continue;
            }
            oldest = group.isUnattended() ? oldest : Math.min(oldest, group.queue.own.head().serial);
            Consumer<Peer> announce = peer -> {
                if (peer.isLive()) {
                    peer.recovery().backlog(group.id, publisher.id, true);
                    publisher.onSentTo(peer.slot);
                }
            };
            if (group.members.isEmpty()) {
                mesh.tell(announce);
            } else {
                group.members.hosts.forEach(host -> announce.accept(host.peer));
            }
        }
        return oldest;
    }

    /** Tells of each group and each other broker that has had a member of it since then. */
    public void forEachHostSince(long sinceNs, LongLongConsumer groupAndHost) {
        inOrder.values()
                .forEach(group -> group.members.forEachHostSince(sinceNs, host -> groupAndHost.accept(group.id, host)));
    }

    public void reportGapIfVacant(Predicate<Publisher> isLost) {
        vacant.keySet().stream()
                .filter(group -> group.members.isEmpty() && group.interest.isFedByAny(isLost))
                .forEach(Group::reportGapHere);
    }

    /** From now on, what has no member here goes to a peer whether or not that has room. */
    public void evacuate() {
        evacuating = true;
        inOrder.values().forEach(this::wake);
    }

    boolean isEvacuating() {
        return evacuating;
    }

    /** The peer that takes the jobs of groups without a member, once this broker stops. */
    @Nullable
    Peer heir() {
        for (int i = 0; evacuating && i < mesh.size(); i++) {
            if (mesh.peer(i).isLive() && !mesh.peer(i).isStopping) {
                return mesh.peer(i);
            }
        }
        return null;
    }

    /** Whether nothing waits that has somewhere to go. */
    public boolean areEmpty() {
        return ticked.stream()
                .allMatch(group -> group.queue.waiting() == 0 || (group.isUnattended() && heir() == null));
    }

    public void abandonAll() {
        ticked.forEach(
                group -> group.dropAll(DropReason.GROUP_ABANDONED, "this broker stops, and no other could take them"));
    }

    public int doWork() {
        int work = 0;
        int kept = 0;
        for (int i = 0; i < awake.size(); i++) {
            Group group = awake.get(i);
            if (!group.isAwake) {
                continue; // it has been closed
            }
            work += group.doWork();
            if (group.members.isEmpty() && (group.isOfResponders() || grace.isZero())) {
                close(group);
                work++;
                continue;
            }
            if (!group.members.isEmpty()) {
                if (!vacant.isEmpty()) {
                    vacant.remove(group);
                }
            } else if (!vacant.containsKey(group)) {
                vacant.put(group, clock.nanoTime() + grace.toNanos());
            }
            if (group.isAtRest()) {
                group.isAwake = false;
            } else {
                awake.set(kept++, group);
            }
        }
        while (awake.size() > kept) {
            awake.remove(awake.size() - 1);
        }
        return work;
    }

    public void tick(long elapsedNs, boolean memoryExhausted) {
        for (int i = 0; i < ticked.size(); i++) {
            Group group = ticked.get(i);
            group.tick(elapsedNs, memoryExhausted);
            if (group.queue.waiting() > 0) {
                wake(group);
            }
        }
        ticked.removeIf(group -> {
            group.isTicked = group.isAwake;
            return !group.isTicked;
        });
        if (!vacant.isEmpty()) {
            endGraces(clock.nanoTime());
        }
    }

    private void endGraces(long nowNs) {
        for (Iterator<Map.Entry<Group, Long>> each = vacant.entrySet().iterator(); each.hasNext(); ) {
            Map.Entry<Group, Long> entry = each.next();
            Group group = entry.getKey();
            if (group.members.isEmpty() && (nowNs - entry.getValue() >= 0 || vacant.size() > MAX_VACANT)) {
                each.remove();

                close(group);
            }
        }
    }

    private void close(Group group) {
        group.dropAll(DropReason.GROUP_ABANDONED, "no member came back within the group-grace");

        group.isAwake = false;
        byId.remove(group.id);
        inOrder.remove(group.id);
        table.remove(group.interest);
    }

    private void recall(Peer peer) {
        List<QueuedMessage> jobs = peer.sendQueue.recall(message -> message.groupId != 0 && message.kind != Kind.GAP);
        Collections.reverse(jobs);
        for (QueuedMessage job : jobs) {
            Group group = find(job.groupId);
            if (group == null) {
                router.drop(job, DropReason.PEER_GONE, Kind.RESPONDER_LOST);
            } else {
                group.members.hostOf(peer).onRecalled();
                group.takeBack(job);
            }
            job.release();
        }
    }
}
