package dev.weft.broker.internal.relay;

import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.routing.Interest;
import dev.weft.broker.internal.routing.Router;
import dev.weft.protocol.Hop;
import dev.weft.protocol.LargePayload;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.Transfer;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Policy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** This broker's part in chains: its own {@link Broadcast}s, and the payloads that it passes on for others as they arrive. */
public final class Relays implements Router.RelayPlanner {
    /** Below this, the round trips of a chain cost more than the copies. */
    private static final int MIN_PAYLOAD_LENGTH = 256 * 1024;

    private static final int MAX_JOBS = 2 * Wire.MAX_PEERS * Wire.MAX_TRANSFERS;
    private static final int PARTS_PER_CYCLE = 16;

    private final Mesh mesh;
    private final List<Job> jobs = new ArrayList<>();
    private int turn;

    /** Sends the parts of one payload. */
    interface Job {
        /** Sends up to so many to each of its peers, and returns the amount of work. */
        int send(int maxParts);

        void tick();

        boolean endIfOver();
    }

    public Relays(Mesh mesh) {
        this.mesh = mesh;
    }

    /** Null unless a chain is worth it. The order is by name, so that it stays the same and likely neighbours follow each other. */
    @Override
    public @Nullable BiConsumer<Outbound, Transfer> plan(LargePayload payload, List<Interest> interests) {
        if (payload.length() < MIN_PAYLOAD_LENGTH || interests.size() < 2 || mesh.size() < 2) {
            return null;
        }
        var chain = new ArrayList<Peer>();
        for (Interest interest : interests) {
            if (interest.sink instanceof Peer peer && interest.policy == Policy.HOLD && peer.mayBeInChains()) {
                chain.add(peer);
            }
        }
        chain.sort(Comparator.comparing(peer -> peer.remote.name()));
        return chain.size() < 2 ? null : new Broadcast(payload, chain, this)::onOffered;
    }

    void add(Broadcast broadcast) {
        jobs.add(broadcast);
    }

    public void onChain(List<Hop> hops) {
        if (hops.size() < 2 || jobs.size() >= MAX_JOBS) {
            return;
        }
        Peer origin = mesh.withSession(hops.get(0).sessionId());
        LargePayload payload = origin == null
                ? null
                : origin.channel.inbound().payloadOf(hops.get(0).transferId());
        Peer to = mesh.find(hops.get(1).incarnation());
        if (payload != null && to != null) {
            to.control().chain(hops.subList(1, hops.size()));
            jobs.add(new RelayedPayload(to, hops.get(1), payload));
        }
    }

    public void onPart(long sessionId, int transferId, int start, DirectBuffer bytes) {
        Peer origin = mesh.withSession(sessionId);
        if (origin != null) {
            origin.channel.inbound().onPart(transferId, start, bytes);
        }
    }

    /** Each job gets one part, so that none looks like a break in its chain. The rest of the room goes to the oldest. */
    public int doWork() {
        int count = jobs.size();
        if (count == 0) {
            return 0;
        }
        int work = 0;
        for (int i = 0; i < count; i++) {
            work += jobs.get((turn + i) % count).send(1);
        }
        turn = (turn + Math.min(work, 1)) % count;
        for (int i = 0; i < count; i++) {
            work += jobs.get(i).send(PARTS_PER_CYCLE - 1);
        }
        jobs.removeIf(Job::endIfOver);
        return work;
    }

    public void tick() {
        jobs.forEach(Job::tick);
    }
}
