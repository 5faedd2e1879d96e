package dev.weft.broker.internal.recovery;

import dev.weft.broker.internal.client.Client;
import dev.weft.broker.internal.client.Subscription;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.protocol.Resume;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Finds out which jobs a client may send again. They may have gone to any broker, and none may be done twice, so each broker says which have
 * reached it, and takes no more from the client's earlier session. Where one that had members of a group cannot be asked, the group gets a
 * gap instead of the jobs.
 */
public final class Takeover {
    /** The client has probably left it because it is dead, so it is not waited for until it counts as silent. */
    private static final long FORMER_BROKER_PATIENCE_NS = TimeUnit.MILLISECONDS.toNanos(300);

    private final Publishers publishers;
    private final Client client;
    private final TrackedPublisher publisher;
    private final Resume resume;
    private final long startNs;
    private final Set<Peer> awaited = new HashSet<>();
    private final Set<Long> answered = new HashSet<>();
    private final Set<Long> knownToOthers = new HashSet<>();
    private final Map<Long, Set<Long>> claimedByGroup = new HashMap<>();
    private final Map<Long, Set<Long>> hostsByGroup = new HashMap<>();
    private boolean isWitnessed;
    private boolean isOver;

    /** Takes what one broker knows. */
    public interface Answer {
        void claims(long groupId, List<Long> numbers);

        void hosted(long groupId, long incarnation);

        void end(boolean knewFormer, List<Long> peers);
    }

    Takeover(Publishers publishers, Client client, TrackedPublisher publisher, Resume resume) {
        this.publishers = publishers;
        this.client = client;
        this.publisher = publisher;
        this.resume = resume;
        startNs = publishers.clock.nanoTime();
    }

    /** Says what this broker knows. A host of 0, for every group, says that it has lost count. */
    static void answer(Publishers publishers, long self, TrackedPublisher publisher, Resume resume, Answer answer) {
        Map<Long, List<Long>> claims = publisher.claims();
        if (claims == null) {
            answer.hosted(0, 0);
        } else {
            claims.forEach(answer::claims);
        }
        long former = resume.formerBroker();
        publishers.groups.forEachHostSince(publisher.resentSinceNs() - Subscription.RESEND_SKEW_NS, (groupId, host) -> {
            if (host == former || !publishers.mesh.isLive(host)) {
                answer.hosted(groupId, host);
            }
        });
        answer.end(former == self || publishers.lostBrokers.hasMet(former), publishers.mesh.liveIncarnations());
    }

    /** Sends an answer to the peer that has asked. */
    static Answer to(Peer peer, long publisherId, int epoch) {
        return new Answer() {
            @Override
            public void claims(long groupId, List<Long> numbers) {
                peer.recovery().claims(publisherId, groupId, numbers);
            }

            @Override
            public void hosted(long groupId, long host) {
                peer.recovery().hosted(publisherId, groupId, host);
            }

            @Override
            public void end(boolean knewFormer, List<Long> peers) {
                peer.recovery().resumed(publisherId, epoch, knewFormer, peers);
            }
        };
    }

    void await(Peer peer) {
        if (!isOver) {
            awaited.add(peer);
        }
    }

    /** Where the answer of this broker or peer goes. */
    Answer from(long incarnation) {
        return new Answer() {
            @Override
            public void claims(long groupId, List<Long> numbers) {
                claimedByGroup.computeIfAbsent(groupId, key -> new HashSet<>()).addAll(numbers);
            }

            @Override
            public void hosted(long groupId, long host) {
                hostsByGroup.computeIfAbsent(groupId, key -> new HashSet<>()).add(host);
            }

            @Override
            public void end(boolean knewFormer, List<Long> peers) {
                answered.add(incarnation);
                isWitnessed |= knewFormer;
                knownToOthers.addAll(peers);
            }
        };
    }

    /** Lets the client go on once all have answered, and returns whether this is over. */
    boolean poll() {
        if (!client.equals(publisher.source)) {
            return true;
        }
        boolean isImpatient = publishers.clock.nanoTime() - startNs > FORMER_BROKER_PATIENCE_NS;
        awaited.removeIf(peer -> answered.contains(peer.remote.incarnation())
                || peer.session().endReason() != null
                || (peer.remote.incarnation() == resume.formerBroker() && isImpatient));
        if (!publishers.readiness.isOpen() || awaited.stream().anyMatch(Peer::isLive)) {
            return false;
        }
        isOver = true;
        answer(publishers, client.localIncarnation, publisher, resume, from(client.localIncarnation));
        knownToOthers.remove(resume.formerBroker());
        client.recovery().resumed(publisher.id, resume.epoch(), false, List.of());
        return true;
    }

    /** Whether every job of the group that has reached a broker is known. */
    boolean isCertain(long groupId) {
        return isOver
                && isWitnessed
                && !hostsByGroup.containsKey(0L)
                && answered.containsAll(knownToOthers)
                && answered.containsAll(hostsByGroup.getOrDefault(groupId, Set.of()));
    }

    boolean isClaimed(long groupId, long number) {
        return claimedByGroup.getOrDefault(groupId, Set.of()).contains(number);
    }
}
