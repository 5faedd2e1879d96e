package dev.weft.broker.internal.routing;

import dev.weft.broker.internal.flow.Holds;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.protocol.HoldTable;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/** Where one sender's messages to one subject go. The {@link RoutingTable} fills it, and uses it again for another. */
public final class Route {
    private static final List<Policy> FROM_LEAST_DROPPING =
            List.of(Policy.HOLD, Policy.LATEST, Policy.FAIL, Policy.DROP_OLDEST);

    /** One for each subscription and each peer that gets a copy. */
    public final List<Interest> interests = new ArrayList<>(1);

    /** The groups that get what is published. */
    public final List<Interest> groups = new ArrayList<>(0);

    /** The group that gets requests: that with the most specific pattern. */
    public @Nullable Interest responders;

    /** If there is none, each of these gets them: the responders that stand for a queue group of a gateway's clients. */
    final List<Interest> answeringGroups = new ArrayList<>(0);

    /** Whether a gateway's clients may answer a request. */
    public boolean hasAnswerers;

    /** A bit for each peer that gets a copy. Peers whose slots are 64 apart share one. */
    private long peers;

    public long subjectHash;
    public boolean isReserved;
    public boolean isPermitted;

    final HoldTable.Matches<Holds.Hold> holds = new HoldTable.Matches<>();
    final Journal.Entry journalEntry = new Journal.Entry();

    @Nullable
    Ingress sender;

    byte[] subject = {};
    int subjectLength;
    int tokenSlot;
    long version = -1;

    /** As {@link Endpoint#servedDirectly}. */
    @Nullable
    Set<Sink> servedDirectly;

    /** The publisher that its interests were last told of. */
    @Nullable
    Publisher feeder;

    public byte[] subject() {
        return Arrays.copyOf(subject, subjectLength);
    }

    public boolean matches(byte[] pattern) {
        return Subjects.matches(pattern, subject, subjectLength);
    }

    public boolean isPermittedBy(SubjectRules rules) {
        return rules.permits(subject, subjectLength);
    }

    /** Whether somebody would get a message that this client publishes now. */
    public boolean hasListeners(long clientId) {
        for (int i = 0; interests.isEmpty() && i < groups.size(); i++) {
            if (groups.get(i).sink.isAttendedFor(clientId)) {
                return true;
            }
        }
        return !interests.isEmpty();
    }

    /** Notes which peers get a copy of what it has just sent. */
    public void onSentBy(Publisher publisher) {
        for (int i = 0; peers != 0 && i < interests.size(); i++) {
            int slot = interests.get(i).peerSlot;
            if (slot >= 0) {
                publisher.onSentTo(slot);
            }
        }
    }

    boolean isFor(Ingress from, MessageView message) {
        return from.equals(sender) && message.hasSubject(subject, subjectLength);
    }

    /** Throws a {@link ProtocolException} if the message has no valid subject. */
    void assign(Ingress from, MessageView message, long hash) {
        sender = null;
        version = -1;
        subjectLength = message.subjectLength();
        if (subject.length < subjectLength) {
            subject = new byte[BitUtil.align(subjectLength, 16)];
        }
        message.copySubject(subject);
        Subjects.verify(subject, subjectLength, false);
        sender = from;
        subjectHash = hash;
        tokenSlot = RoutingTable.tokenSlotOf(subject, subjectLength);
        isReserved = StreamSubjects.isReserved(subject, subjectLength);
        isPermitted = from.rules == null || isPermittedBy(from.rules);
        holds.forget();
        journalEntry.forget();
    }

    void clear() {
        version = -1;
        interests.clear();
        groups.clear();
        answeringGroups.clear();
        hasAnswerers = false;
        responders = null;
        peers = 0;
        feeder = null;
        servedDirectly = null;
    }

    void add(Interest interest) {
        hasAnswerers |= interest.answers;
        if (interest.policy == Policy.RESPONDER && interest.answers) {
            answeringGroups.add(interest);
        } else if (interest.policy == Policy.RESPONDER) {
            responders = responders == null ? interest : responders;
        } else if (interest.policy == Policy.GROUP || interest.policy == Policy.KEYED_GROUP) {
            groups.add(interest);
        } else if (interest.peerSlot < 0) {
            interests.add(interest);
        } else if ((peers & 1L << interest.peerSlot) == 0 || !mergeWithSamePeer(interest)) {
            peers |= 1L << interest.peerSlot;
            interests.add(interest);
        }
    }

    /** A peer gets one copy, under the policy that drops least. */
    private boolean mergeWithSamePeer(Interest interest) {
        for (int i = 0; i < interests.size(); i++) {
            Interest known = interests.get(i);
            if (known.sink.equals(interest.sink)) {
                int order = FROM_LEAST_DROPPING.indexOf(known.policy) - FROM_LEAST_DROPPING.indexOf(interest.policy);
                if (order > 0 || (order == 0 && interest.bufferBytes > known.bufferBytes)) {
                    interests.set(i, interest);
                }
                return true;
            }
        }
        return false;
    }
}
