package dev.weft.broker.internal.recovery;

import dev.weft.broker.internal.client.Client;
import dev.weft.broker.internal.client.Subscription;
import dev.weft.broker.internal.client.Subscriptions;
import dev.weft.broker.internal.discovery.Readiness;
import dev.weft.broker.internal.flow.MemoryBudget;
import dev.weft.broker.internal.flow.MessagePool;
import dev.weft.broker.internal.group.Groups;
import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.session.SessionEndpoint;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.Resume;
import dev.weft.protocol.Wire;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/**
 * The publishers of this broker's clients, and those elsewhere whose messages have come here. One that goes without having had everything
 * confirmed is given time to resume. If it does not, that is a gap for the subscriptions that it has fed, and for no others.
 */
public final class Publishers {
    /** For a client whose link has closed to connect again, if it lives. */
    static final long RECONNECT_NS = TimeUnit.SECONDS.toNanos(3);

    private static final String GAP =
            "Messages may be missing, because a publisher, or its broker, was lost in mid-stream.";
    private static final long MEMORY_NS = 2 * Wire.RESEND_LIMIT_NS;
    private static final int MAX_GONE = 100_000;

    final Mesh mesh;
    final Groups groups;
    final LostBrokers lostBrokers;
    final Readiness readiness;
    final MessagePool messages;
    final NanoClock clock;

    private final Subscriptions subscriptions;
    private final Long2ObjectHashMap<TrackedPublisher> all = new Long2ObjectHashMap<>();
    private final Set<TrackedPublisher> orphans = new LinkedHashSet<>();

    /** The oldest first. */
    private final Set<TrackedPublisher> gone = new LinkedHashSet<>();

    /** Those that are to be reported in this cycle, to all that they have fed or only to streams. */
    private final Set<TrackedPublisher> lost = new LinkedHashSet<>();

    private final Set<TrackedPublisher> unstored = new LinkedHashSet<>();
    private final MemoryPool numbers;
    private final List<Takeover> takeovers = new ArrayList<>();
    private long oldestGoneNs;

    public Publishers(
            Subscriptions subscriptions,
            MemoryBudget budget,
            Mesh mesh,
            Groups groups,
            LostBrokers lostBrokers,
            Readiness readiness,
            MessagePool messages,
            NanoClock clock) {
        this.subscriptions = subscriptions;
        this.mesh = mesh;
        this.groups = groups;
        this.lostBrokers = lostBrokers;
        this.readiness = readiness;
        this.messages = messages;
        this.clock = clock;
        numbers = new MemoryPool(budget.maxNumberBytes());
        oldestGoneNs = clock.nanoTime();
    }

    /** The publisher of what its own session or its broker has just sent. */
    public Publisher of(SessionEndpoint sender, long id) {
        return placed(sender, id);
    }

    /** That of a job, which may come from any broker. */
    public Publisher ofJob(long id) {
        return obtain(id);
    }

    TrackedPublisher placed(SessionEndpoint sender, long id) {
        TrackedPublisher publisher = obtain(id);
        // One that has resumed is placed by its Resume alone: an earlier broker's messages may come long after.
        if (publisher.source == null && publisher.epoch() <= 0 && !(publisher.formerSource instanceof Client)) {
            place(publisher, sender);
        }
        return publisher;
    }

    public boolean hasOrphans() {
        return !orphans.isEmpty();
    }

    /** A client of the peer's has begun a new session. If it has messages to send again, the peer is told which jobs have come here. */
    public void onResumeAt(Peer peer, Resume resume) {
        TrackedPublisher publisher = onResume(peer, resume.publisher(), resume);
        if (publisher != null && resume.resends()) {
            Takeover.answer(
                    this, peer.localIncarnation, publisher, resume, Takeover.to(peer, publisher.id, resume.epoch()));
        }
    }

    /** Takes a part of the peer's answer, unless the publisher has gone on meanwhile. */
    public void onAnswer(Peer peer, long publisherId, Consumer<Takeover.Answer> part) {
        Takeover takeover = obtain(publisherId).takeover;
        if (takeover != null) {
            part.accept(takeover.from(peer.remote.incarnation()));
        }
    }

    /** Returns null if the publisher has begun a later session elsewhere. */
    @Nullable
    TrackedPublisher onResume(SessionEndpoint from, long id, Resume resume) {
        TrackedPublisher publisher = obtain(id);
        if (resume.epoch() < publisher.epoch()) {
            return null;
        }
        if (publisher.source instanceof Client former && !former.equals(from)) {
            former.onSuperseded();
        }
        if (resume.epoch() > publisher.epoch()) {
            // What its last broker has confirmed may never come, and the gap must be ahead of what follows now.
            SessionEndpoint last = publisher.source == null ? publisher.formerSource : publisher.source;
            if (last instanceof Peer peer
                    && peer.remote.incarnation() != from.remote.incarnation()
                    && peer.outage.isBehindFor(clock.nanoTime() - resume.ageNs())
                    && !lostBrokers.isDischarged(peer)) {
                subscriptions.reportGap(each -> each.isFedBy(publisher::equals), GAP);
            }
            if (resume.epoch() > 0) {
                subscriptions.reportGapToInactive(each -> each.mayLoseTrackOf(publisher, from), GAP);
            }
            publisher.onResume(resume, clock.nanoTime() - resume.ageNs());
            groups.onResume(publisher);
        }
        place(publisher, from);
        return publisher;
    }

    /** Tells the peers of a client's new session, and has it wait for their answers if it has messages to send again. */
    void announce(Client client, TrackedPublisher publisher, Resume resume) {
        if (resume.resends()) {
            publisher.takeover = new Takeover(this, client, publisher, resume);
            takeovers.add(publisher.takeover);
        }
        mesh.tell(peer -> tell(peer, publisher));
    }

    /** It may have lost this broker before, and be waiting to hear whether they live. */
    public void onPeerJoined(Peer peer) {
        for (TrackedPublisher publisher : all.values()) {
            if (publisher.source instanceof Client client && client.hasPublished) {
                tell(peer, publisher);
            }
        }
    }

    public void onPeerLeft(Peer peer, long deadlineNs) {
        for (TrackedPublisher publisher : all.values()) {
            if (peer.equals(publisher.source)) {
                await(publisher, true, false, deadlineNs);
            }
        }
        mesh.tell(other -> {
            if (other.maySucceed(peer)) {
                onSuccessor(other);
            }
        });
    }

    /** If this broker has taken the place of one that was lost, the clients of that one have somewhere to go, and need less time. */
    public void onSuccessor(Peer successor) {
        long deadlineNs = clock.nanoTime() + 2 * RECONNECT_NS;
        for (TrackedPublisher orphan : orphans) {
            if (orphan.formerSource instanceof Peer peer
                    && peer.remote.name().equals(successor.remote.name())
                    && orphan.deadlineNs - deadlineNs > 0) {
                orphan.deadlineNs = deadlineNs;
            }
        }
    }

    void await(TrackedPublisher publisher, boolean lossy, boolean hasUnstored, long deadlineNs) {
        publisher.isLossy = lossy;
        publisher.hasUnstored = hasUnstored;
        publisher.formerHeardNs =
                Objects.requireNonNull(publisher.source).session().silence().heardNs();
        publisher.formerSource = publisher.source;
        publisher.source = null;
        publisher.deadlineNs = deadlineNs;
        orphans.add(publisher);
    }

    /** A client of this broker has gone with nothing under way. */
    void onLeft(TrackedPublisher publisher) {
        depart(publisher);
    }

    public void onDeparture(Peer from, long id, boolean lossy, boolean hasUnstored, long ageNs) {
        TrackedPublisher publisher = all.get(id);
        if (publisher != null && publisher.wasLastAt(from)) {
            publisher.isLossy = lossy;
            publisher.hasUnstored = hasUnstored;
            end(publisher);
        }
        if (lossy && (publisher == null || publisher.hasGone())) {
            reportToMovers(clock.nanoTime() - ageNs);
        }
    }

    public int doWork() {
        int work = 0;
        if (!takeovers.isEmpty() && takeovers.removeIf(Takeover::poll)) {
            work++;
        }
        if (!lost.isEmpty() || !unstored.isEmpty()) {
            subscriptions.reportGap(each -> each.isFedBy(lost::contains), GAP);
            subscriptions.reportGapToCaptures(
                    each -> each.isFedByAny(lost::contains) || each.isFedByAny(unstored::contains), GAP);
            unstored.clear();
            groups.reportGapIfVacant(lost::contains);
            lost.clear();
            work++;
        }
        return work;
    }

    public void tick(long nowNs) {
        if (!orphans.isEmpty()) {
            for (TrackedPublisher orphan : List.copyOf(orphans)) {
                if (orphan.formerSource instanceof Client
                        && !mesh.silent().isEmpty()
                        && orphan.deadlineNs - nowNs < RECONNECT_NS) {
                    orphan.deadlineNs = nowNs + RECONNECT_NS; // it may have gone on at a broker that cannot say so
                } else if (nowNs - orphan.deadlineNs >= 0) {
                    if (orphan.isLossy) {
                        reportToMovers(orphan.formerHeardNs);
                    }
                    if (orphan.formerSource instanceof Client) {
                        depart(orphan);
                    } else {
                        end(orphan);
                    }
                }
            }
        }
        // Those that live need the memory more than those that might come back.
        if (numbers.pollRefused()) {
            gone.stream().limit((gone.size() + 1) / 2).toList().forEach(this::discard);
        }
        while (!gone.isEmpty() && (gone.size() > MAX_GONE || nowNs - oldestGoneNs >= 0)) {
            TrackedPublisher oldest = gone.iterator().next();
            oldestGoneNs = oldest.deadlineNs;
            if (gone.size() > MAX_GONE || nowNs - oldest.deadlineNs >= 0) {
                discard(oldest);
            }
        }
    }

    /** A subscription that has moved since a lost publisher was last heard may have been fed by it at its last broker. */
    private void reportToMovers(long heardNs) {
        subscriptions.reportGap(each -> each.hasMovedHereSince(heardNs - Subscription.RESEND_SKEW_NS), GAP);
    }

    private void tell(Peer peer, TrackedPublisher publisher) {
        Resume resume = publisher.resume();
        if (resume == null) {
            peer.recovery().floor(publisher.id, 0);
            return;
        }
        long sinceNs = publisher.resentSinceNs();
        tellInOrder(
                peer,
                publisher,
                () -> peer.recovery()
                        .resume(new Resume(
                                publisher.id,
                                resume.epoch(),
                                resume.floor(),
                                resume.ceiling(),
                                clock.nanoTime() - sinceNs,
                                resume.formerBroker(),
                                0)));
        if (publisher.takeover != null) {
            publisher.takeover.await(peer);
        }
    }

    /** Behind those of its messages that wait for the peer. */
    private static void tellInOrder(Peer peer, TrackedPublisher publisher, Runnable tell) {
        if (!publisher.fedPeers.get(peer.slot)) {
            tell.run();
        } else {
            peer.sendQueue.fence(tell);
        }
    }

    private void depart(TrackedPublisher publisher) {
        boolean lossy = publisher.isLossy;
        boolean hasUnstored = publisher.hasUnstored;
        long heardNs = publisher.formerSource == null ? clock.nanoTime() : publisher.formerHeardNs;
        mesh.tell(peer -> tellInOrder(
                peer,
                publisher,
                () -> peer.recovery().departure(publisher.id, lossy, hasUnstored, clock.nanoTime() - heardNs)));
        end(publisher);
    }

    private void end(TrackedPublisher publisher) {
        if (publisher.isLossy) {
            lost.add(publisher);
        } else if (publisher.hasUnstored) {
            unstored.add(publisher);
        }
        publisher.shrink();
        orphans.remove(publisher);
        gone.remove(publisher);
        publisher.source = null;
        publisher.formerSource = null;
        publisher.takeover = null;
        publisher.isLossy = false;
        publisher.hasUnstored = false;
        publisher.deadlineNs = clock.nanoTime() + MEMORY_NS;
        gone.add(publisher);
    }

    /** For one that has published nothing, or has been gone for long. */
    void discard(TrackedPublisher publisher) {
        publisher.source = null;
        publisher.forget();
        gone.remove(publisher);
        all.remove(publisher.id);
    }

    /** One that is new counts as gone, since a job may come from any broker, and long after its publisher has left. */
    TrackedPublisher obtain(long id) {
        TrackedPublisher publisher = all.get(id);
        if (publisher == null) {
            publisher = new TrackedPublisher(id, numbers);
            all.put(id, publisher);
            end(publisher);
        }
        return publisher;
    }

    private void place(TrackedPublisher publisher, SessionEndpoint source) {
        orphans.remove(publisher);
        gone.remove(publisher);
        publisher.isLossy = false;
        publisher.hasUnstored = false;
        publisher.isMoving = false;
        publisher.source = source;
        publisher.formerSource = null;
    }
}
