package dev.weft.broker.internal;

import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.Resume;
import dev.weft.protocol.Wire;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The publishers of this broker's clients, and those elsewhere whose messages have come here. One that goes without having had everything
 * confirmed is given time to resume. If it does not, that is a gap for the subscriptions that it has fed, and for no others.
 */
final class Publishers {
    /** For a client whose link has closed to connect again, if it lives. */
    static final long RECONNECT_NS = TimeUnit.SECONDS.toNanos(3);

    private static final String GAP =
            "Messages may be missing, because a publisher, or its broker, was lost in mid-stream.";
    private static final long MEMORY_NS = 2 * Wire.RESEND_LIMIT_NS;
    private static final int MAX_GONE = 100_000;

    private final Hub hub;
    private final Long2ObjectHashMap<Publisher> all = new Long2ObjectHashMap<>();
    private final Set<Publisher> orphans = new LinkedHashSet<>();

    /** The oldest first. */
    private final Set<Publisher> gone = new LinkedHashSet<>();

    /** Those that are to be reported in this cycle, to all that they have fed or only to streams. */
    private final Set<Publisher> lost = new LinkedHashSet<>();

    private final Set<Publisher> unstored = new LinkedHashSet<>();
    private final MemoryPool numbers;
    private final List<Takeover> takeovers = new ArrayList<>();
    private long oldestGoneNs;

    Publishers(Hub hub) {
        this.hub = hub;
        numbers = new MemoryPool(hub.budget.maxNumberBytes());
        oldestGoneNs = hub.clock.nanoTime();
    }

    /** The publisher of what its own session or its broker has just sent. */
    Publisher of(Party sender, long id) {
        Publisher publisher = obtain(id);
        // One that has resumed is placed by its Resume alone, since an earlier broker's messages may come after it has
        // gone.
        if (publisher.source == null && publisher.epoch() <= 0 && !(publisher.formerSource instanceof Client)) {
            place(publisher, sender);
        }
        return publisher;
    }

    boolean hasOrphans() {
        return !orphans.isEmpty();
    }

    /** Returns null if the publisher has begun a later session elsewhere. */
    @Nullable
    Publisher onResume(Party from, long id, Resume resume) {
        Publisher publisher = obtain(id);
        if (resume.epoch() < publisher.epoch()) {
            return null;
        }
        if (publisher.source instanceof Client former && !former.equals(from)) {
            former.onSuperseded();
        }
        if (resume.epoch() > publisher.epoch()) {
            // What its last broker has confirmed may never come, and the gap must be ahead of what follows now.
            Party last = publisher.source == null ? publisher.formerSource : publisher.source;
            if (last instanceof Peer peer
                    && peer.remote.incarnation() != from.remote.incarnation()
                    && peer.outage.isBehindFor(hub.clock.nanoTime() - resume.ageNs())
                    && !hub.sightings.isDischarged(peer)) {
                hub.subscriptions.reportGap(each -> each.isFedBy(publisher::equals), GAP);
            }
            if (resume.epoch() > 0) {
                hub.subscriptions.reportGapToInactive(each -> each.mayLoseTrackOf(publisher, from), GAP);
            }
            publisher.onResume(resume, hub.clock.nanoTime() - resume.ageNs());
            hub.groups.onResume(publisher);
        }
        place(publisher, from);
        return publisher;
    }

    /** Tells the peers of a client's new session, and has it wait for their answers if it has messages to send again. */
    void announce(Client client, Publisher publisher, Resume resume) {
        if (resume.resends()) {
            publisher.takeover = new Takeover(hub, client, publisher, resume);
            takeovers.add(publisher.takeover);
        }
        hub.mesh.tell(peer -> tell(peer, publisher));
    }

    /** It may have lost this broker before, and be waiting to hear whether they live. */
    void onPeerJoined(Peer peer) {
        for (Publisher publisher : all.values()) {
            if (publisher.source instanceof Client client && client.publishing.hasPublished()) {
                tell(peer, publisher);
            }
        }
    }

    void onPeerLeft(Peer peer, long deadlineNs) {
        for (Publisher publisher : all.values()) {
            if (peer.equals(publisher.source)) {
                await(publisher, true, false, deadlineNs);
            }
        }
        hub.mesh.tell(other -> {
            if (other.maySucceed(peer)) {
                onSuccessor(other);
            }
        });
    }

    /** If this broker has taken the place of one that was lost, the clients of that one have somewhere to go, and need less time. */
    void onSuccessor(Peer successor) {
        long deadlineNs = hub.clock.nanoTime() + 2 * RECONNECT_NS;
        for (Publisher orphan : orphans) {
            if (orphan.formerSource instanceof Peer peer
                    && peer.remote.name().equals(successor.remote.name())
                    && orphan.deadlineNs - deadlineNs > 0) {
                orphan.deadlineNs = deadlineNs;
            }
        }
    }

    void await(Publisher publisher, boolean lossy, boolean hasUnstored, long deadlineNs) {
        publisher.isLossy = lossy;
        publisher.hasUnstored = hasUnstored;
        publisher.formerHeardNs =
                Objects.requireNonNull(publisher.source).session().heardNs();
        publisher.formerSource = publisher.source;
        publisher.source = null;
        publisher.deadlineNs = deadlineNs;
        orphans.add(publisher);
    }

    /** A client of this broker has gone with nothing under way. */
    void onLeft(Publisher publisher) {
        depart(publisher);
    }

    void onDeparture(Peer from, long id, boolean lossy, boolean hasUnstored, long ageNs) {
        Publisher publisher = all.get(id);
        if (publisher != null && !publisher.hasGone() && (publisher.source == null || from.equals(publisher.source))) {
            publisher.isLossy = lossy;
            publisher.hasUnstored = hasUnstored;
            end(publisher);
        }
        if (lossy && (publisher == null || publisher.hasGone())) {
            reportToMovers(hub.clock.nanoTime() - ageNs);
        }
    }

    int doWork() {
        int work = 0;
        if (!takeovers.isEmpty() && takeovers.removeIf(Takeover::poll)) {
            work++;
        }
        if (!lost.isEmpty() || !unstored.isEmpty()) {
            hub.subscriptions.reportGap(
                    each -> each.isFedBy(lost::contains)
                            || (each.interest.captures && each.isFedBy(unstored::contains)),
                    GAP);
            unstored.clear();
            hub.groups.reportGapIfVacant(lost::contains);
            lost.clear();
            work++;
        }
        return work;
    }

    void tick(long nowNs) {
        if (!orphans.isEmpty()) {
            for (Publisher orphan : List.copyOf(orphans)) {
                if (orphan.formerSource instanceof Client
                        && hub.mesh.anySilent()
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
            Publisher oldest = gone.iterator().next();
            oldestGoneNs = oldest.deadlineNs;
            if (gone.size() > MAX_GONE || nowNs - oldest.deadlineNs >= 0) {
                discard(oldest);
            }
        }
    }

    /** A subscription that has moved since a lost publisher was last heard may have been fed by it at its last broker. */
    private void reportToMovers(long heardNs) {
        hub.subscriptions.reportGap(each -> each.hasMovedHereSince(heardNs - Subscription.RESEND_SKEW_NS), GAP);
    }

    private void tell(Peer peer, Publisher publisher) {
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
                                hub.clock.nanoTime() - sinceNs,
                                resume.formerBroker(),
                                0)));
        if (publisher.takeover != null) {
            publisher.takeover.await(peer);
        }
    }

    /** Behind those of its messages that wait for the peer. */
    private static void tellInOrder(Peer peer, Publisher publisher, Runnable tell) {
        if ((publisher.fedPeers & peer.bit) == 0) {
            tell.run();
        } else {
            peer.outlet.fence(tell);
        }
    }

    private void depart(Publisher publisher) {
        boolean lossy = publisher.isLossy;
        boolean hasUnstored = publisher.hasUnstored;
        long heardNs = publisher.formerSource == null ? hub.clock.nanoTime() : publisher.formerHeardNs;
        hub.mesh.tell(peer -> tellInOrder(
                peer,
                publisher,
                () -> peer.recovery().departure(publisher.id, lossy, hasUnstored, hub.clock.nanoTime() - heardNs)));
        end(publisher);
    }

    private void end(Publisher publisher) {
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
        publisher.deadlineNs = hub.clock.nanoTime() + MEMORY_NS;
        gone.add(publisher);
    }

    /** For one that has published nothing, or has been gone for long. */
    void discard(Publisher publisher) {
        publisher.source = null;
        publisher.forget();
        gone.remove(publisher);
        all.remove(publisher.id);
    }

    /** One that is new counts as gone, since a job may come from any broker, and long after its publisher has left. */
    Publisher obtain(long id) {
        Publisher publisher = all.get(id);
        if (publisher == null) {
            publisher = new Publisher(id, numbers);
            all.put(id, publisher);
            end(publisher);
        }
        return publisher;
    }

    private void place(Publisher publisher, Party source) {
        orphans.remove(publisher);
        gone.remove(publisher);
        publisher.isLossy = false;
        publisher.hasUnstored = false;
        publisher.source = source;
        publisher.formerSource = null;
    }
}
