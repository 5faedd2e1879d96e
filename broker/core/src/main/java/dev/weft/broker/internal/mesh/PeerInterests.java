package dev.weft.broker.internal.mesh;

import dev.weft.broker.internal.routing.Interest;
import dev.weft.broker.internal.routing.RoutingTable;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Policy;
import java.util.LinkedHashMap;
import java.util.Map;

/** What one peer's subscriptions want. */
public final class PeerInterests {
    private final Peer peer;
    private final RoutingTable table;
    private final Map<Mesh.Wish, Interest> all = new LinkedHashMap<>();

    PeerInterests(Peer peer, RoutingTable table) {
        this.peer = peer;
        this.table = table;
    }

    public void add(Policy policy, int bufferBytes, byte[] pattern) {
        var interest = new Interest(peer, pattern, policy == Mesh.Wish.ANSWERS ? Policy.HOLD : policy, peer.slot);
        interest.answers = policy == Mesh.Wish.ANSWERS;
        interest.bufferBytes = bufferBytes;
        var wish = Mesh.Wish.of(policy, bufferBytes, pattern);
        if (wish.policy() != policy
                || all.size() >= Wire.MAX_BROKER_SUBSCRIPTIONS
                || all.putIfAbsent(wish, interest) != null) {
            throw new ProtocolException("an interest has a wrong policy, is repeated or is one too many");
        }
        table.add(interest);
    }

    public void remove(Policy policy, int bufferBytes, byte[] pattern) {
        Interest known = all.remove(Mesh.Wish.of(policy, bufferBytes, pattern));
        if (known == null) {
            throw new ProtocolException("an unknown interest is withdrawn");
        }
        table.remove(known);
    }

    public void removeAll() {
        all.values().forEach(table::remove);
        all.clear();
    }
}
