package dev.weft.broker.internal.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.internal.client.Subscription;
import dev.weft.broker.internal.client.Subscriptions;
import dev.weft.broker.internal.group.Group;
import dev.weft.broker.internal.group.Groups;
import dev.weft.broker.internal.mesh.Peer;
import dev.weft.broker.internal.routing.Journal;
import dev.weft.fabric.Text;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Terms;
import dev.weft.protocol.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.agrona.concurrent.NanoClock;

/**
 * Settles what the subscriptions on either side of one peer have missed while the other broker did not know of them: before the two met, or
 * while one was silent. Such a subscription takes nothing from the peer until that has answered, so a gap comes ahead of later messages.
 */
public final class CatchUp {
    private final Peer peer;
    private final Subscriptions subscriptions;
    private final Groups groups;
    private final Journal journal;
    private final NanoClock clock;

    /** What the peer has said since its last answer to a sync: by pattern or by group, when it last failed to pass a message on. */
    private final Map<Object, Long> missedNs = new HashMap<>();

    private final List<Question> questions = new ArrayList<>(0);

    /** The patterns of streams that the peer knew when they met. Its clients have stored their messages to those themselves. */
    private final Set<String> captured = new HashSet<>();

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Question(long groupId, byte[] pattern) {}

    public CatchUp(Peer peer, Subscriptions subscriptions, Groups groups, Journal journal, NanoClock clock) {
        this.peer = peer;
        this.subscriptions = subscriptions;
        this.groups = groups;
        this.journal = journal;
        this.clock = clock;
    }

    public void onAsk(long groupId, byte[] pattern) {
        if (questions.size() > 2 * Wire.MAX_BROKER_SUBSCRIPTIONS) {
            throw new ProtocolException("there are more questions than there can be subscriptions");
        }
        questions.add(new Question(groupId, pattern));
    }

    /** Is called at the peer's sync, from which on its subscriptions take what is routed to it. */
    public void answer(long wholeNs) {
        for (Question question : questions) {
            Group group = question.groupId == 0 ? null : groups.find(question.groupId);
            long lastNs = group == null ? journal.lastPublishedNs(question.pattern) : group.lastMissedNs();
            if (lastNs != Journal.NEVER && (wholeNs == Journal.NEVER || lastNs - wholeNs >= 0)) {
                peer.recovery().missing(question.groupId, clock.nanoTime() - lastNs, question.pattern);
            }
        }
        questions.clear();
    }

    public void onMissing(long groupId, long ageNs, byte[] pattern) {
        if (missedNs.size() > Wire.MAX_BROKER_SUBSCRIPTIONS) {
            throw new ProtocolException("more is missing than there can be subscriptions");
        }
        missedNs.put(groupId == 0 ? new String(pattern, UTF_8) : groupId, clock.nanoTime() - ageNs);
    }

    public void forgetCaptured() {
        captured.clear();
    }

    public void onCaptured(List<String> patterns) {
        if (peer.syncedToken() == 0 && captured.size() < Wire.MAX_BROKER_SUBSCRIPTIONS) {
            captured.addAll(patterns);
        }
    }

    /** Is called ahead of the peer's own note of the answer. */
    public void onSynced(boolean isFirst) {
        if (!missedNs.isEmpty()) {
            String detail = "Messages from broker " + Text.quoted(peer.remote.name())
                    + " may be missing. They were published while the two brokers were apart.";
            subscriptions.reportGap(each -> (isFirst || each.isLateAt(peer)) && hasMissed(each), detail);
            missedNs.keySet().removeAll(captured);
            subscriptions.reportGapToCaptures(
                    each -> isFirst && missedNs.containsKey(new String(each.pattern, UTF_8)), detail);
            missedNs.clear();
        }
        if (isFirst) {
            captured.clear();
        }
    }

    private boolean hasMissed(Subscription subscription) {
        Terms terms = subscription.terms;
        String pattern = new String(terms.pattern(), UTF_8);
        Long lastNs = missedNs.get(terms.isGroup() ? terms.groupId() : pattern);
        return lastNs != null && subscription.wasActiveAt(lastNs);
    }
}
