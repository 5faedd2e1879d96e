package dev.weft.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Text;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Policy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Settles what the subscriptions on either side of one peer have missed while the other broker did not know of them: before the two met, or
 * while one was silent. Such a subscription takes nothing from the peer until that has answered, so a gap comes ahead of later messages.
 */
final class CatchUp {
    private final Peer peer;
    private final Hub hub;

    /** This broker's subscriptions that became active without the peer, each with the sync that brings the answer. */
    private final Map<Subscription, Long> late = new LinkedHashMap<>();

    /** What the peer has said since its last answer to a sync: by pattern or by group, when it last failed to pass a message on. */
    private final Map<Object, Long> missedNs = new HashMap<>();

    private final List<Question> questions = new ArrayList<>(0);

    /** The patterns of streams that the peer knew when they met. Its clients have stored their messages to those themselves. */
    private final Set<String> captured = new HashSet<>();

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Question(long groupId, byte[] pattern) {}

    CatchUp(Peer peer) {
        this.peer = peer;
        hub = peer.hub;
    }

    boolean isLate(Subscription subscription) {
        return !late.isEmpty() && late.containsKey(subscription);
    }

    void ask(Subscription subscription) {
        Terms terms = subscription.terms;
        if (terms.policy() != Policy.RESPONDER) {
            peer.recovery().ask(terms.isGroup() ? terms.groupId() : 0, terms.pattern());
            late.put(subscription, hub.mesh.requestSync());
        }
    }

    void onAsk(long groupId, byte[] pattern) {
        if (questions.size() > 2 * Subscriptions.MAX) {
            throw new ProtocolException("there are more questions than there can be subscriptions");
        }
        questions.add(new Question(groupId, pattern));
    }

    /** Is called at the peer's sync, from which on its subscriptions take what is routed to it. */
    void answer(long wholeNs) {
        for (Question question : questions) {
            Group group = question.groupId == 0 ? null : hub.groups.find(question.groupId);
            long lastNs = group == null ? hub.journal.lastPublishedNs(question.pattern) : group.lastMissedNs();
            if (lastNs != Journal.NEVER && (wholeNs == Journal.NEVER || lastNs - wholeNs >= 0)) {
                peer.recovery().missing(question.groupId, hub.clock.nanoTime() - lastNs, question.pattern);
            }
        }
        questions.clear();
    }

    void onMissing(long groupId, long ageNs, byte[] pattern) {
        if (missedNs.size() > Subscriptions.MAX) {
            throw new ProtocolException("more is missing than there can be subscriptions");
        }
        missedNs.put(groupId == 0 ? new String(pattern, UTF_8) : groupId, hub.clock.nanoTime() - ageNs);
    }

    void onCaptured(List<String> patterns) {
        if (peer.syncedToken() == 0 && captured.size() < Subscriptions.MAX) {
            captured.addAll(patterns);
        }
    }

    void onSynced(long token, boolean isFirst) {
        if (!missedNs.isEmpty()) {
            hub.subscriptions.reportGap(
                    each -> (isFirst || isLate(each)) && hasMissed(each),
                    "Messages from broker " + Text.quoted(peer.remote.name())
                            + " may be missing. They were published while the two brokers were apart.");
            missedNs.clear();
        }
        if (isFirst) {
            captured.clear();
            hub.directory.tellClients(Client::onPeerMet);
        }
        late.values().removeIf(awaited -> awaited <= token);
    }

    private boolean hasMissed(Subscription subscription) {
        Terms terms = subscription.terms;
        String pattern = new String(terms.pattern(), UTF_8);
        Long lastNs = missedNs.get(terms.isGroup() ? terms.groupId() : pattern);
        return lastNs != null
                && !(subscription.interest.captures && captured.contains(pattern))
                && subscription.wasActiveAt(lastNs);
    }
}
