package dev.weft.broker.internal;

import dev.weft.protocol.MessageView;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.stream.StreamSubjects;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Where one sender's latest subject goes. Senders repeat subjects, so most messages need no look-up. */
final class Route implements Consumer<Interest> {
    /** Of one client. Each match may keep every message and hold every publisher, and no allowance pays for that. */
    private static final int MAX_MATCHES = 1024;

    /** One for each subscription and each peer that gets a copy. */
    final ArrayList<Interest> interests = new ArrayList<>();

    /** The groups that get what is published. */
    final ArrayList<Group> groups = new ArrayList<>();

    /** The one that gets requests: that with the most specific pattern. */
    @Nullable
    Group responders;

    /** Whether there are subjects that the sender may not send to. */
    final boolean isRestricted;

    boolean isPermitted = true;

    /** The peers that get a copy, as their bits. */
    long peers;

    /** Tells its subject from others. */
    long subjectKey;

    /** The publisher that its interests were last told of. */
    @Nullable
    Publisher feeder;

    private final Party sender;
    private final SubjectRules rules;
    private final byte[] subject = new byte[Subjects.MAX_LENGTH + 1];
    private final UnsafeBuffer subjectBuffer = new UnsafeBuffer(subject);
    private int subjectLength;
    boolean isReserved;
    private long trieVersion = -1;
    private final Journal.Entry entry = new Journal.Entry();
    private boolean hasEntry;
    private long journaledNs;

    Route(Party sender, SubjectRules rules) {
        this.sender = sender;
        this.rules = rules;
        isRestricted = !rules.permitsAll();
    }

    byte[] subject() {
        return Arrays.copyOf(subject, subjectLength);
    }

    boolean isFor(MessageView message, long version) {
        return trieVersion == version && message.hasSubject(subjectBuffer, subjectLength);
    }

    boolean matches(byte[] pattern) {
        return Subjects.matches(pattern, subject, subjectLength);
    }

    void lookUp(MessageView message, SubjectTrie<Interest> trie, long version) {
        subjectLength = message.subjectLength();
        message.copySubject(subject);
        Subjects.verify(subject, subjectLength, false);
        isReserved = StreamSubjects.isReserved(subject, subjectLength);
        isPermitted = !isRestricted || rules.permits(subject, subjectLength);
        interests.clear();
        groups.clear();
        responders = null;
        peers = 0;
        feeder = null;
        hasEntry = false;
        subjectKey = keyOfSubject();
        trie.match(subject, subjectLength, this);
        for (int i = 0; i < interests.size(); i++) {
            if (interests.get(i).sink instanceof Outlet outlet) {
                outlet.matched = false;
            }
        }
        if (interests.size() + groups.size() > MAX_MATCHES) {
            cutOffMultipliers();
        }
        trieVersion = version;
    }

    /** Notes that one of this broker's clients has published to the subject. */
    void journal(Journal journal, long nowNs) {
        if (!hasEntry) {
            entry.of(subject, subjectLength);
        } else if (nowNs == journaledNs) {
            return;
        }
        hasEntry = true;
        journaledNs = nowNs;
        journal.onPublished(entry, nowNs);
    }

    /** The mesh is full, and a publisher's own broker serves the groups. So what a peer sends is for subscriptions alone. */
    @Override
    public void accept(Interest interest) {
        if (isReserved && !StreamSubjects.isReserved(interest.pattern, interest.pattern.length)) {
            return;
        }
        if (interest.sink instanceof Subscription subscription) {
            if (subscription.takesFrom(sender) && subscription.mayHave(subject, subjectLength)) {
                interests.add(interest);
            }
        } else if (sender.isPeer()) {
            return;
        } else if (interest.sink instanceof Outlet toPeer) {
            // A store's own messages are of no use once they are old, and would crowd others out.
            if (!toPeer.matched && !(isReserved && toPeer.party.isSilent())) {
                toPeer.matched = true;
                peers |= ((Peer) toPeer.party).bit;
                interests.add(interest);
            }
        } else if (interest.sink instanceof Group group) {
            if (group.terms.policy() != Policy.RESPONDER) {
                groups.add(group);
            } else if (responders == null && !(isReserved && group.isUnattended())) {
                responders = group;
            }
        }
    }

    /** They leave the route at once, since their sessions are cleared up only at the end of the cycle. */
    private void cutOffMultipliers() {
        var matches = new LinkedHashMap<Client, Integer>();
        for (Interest interest : interests) {
            if (interest.sink instanceof Subscription subscription) {
                matches.merge(subscription.client, 1, Integer::sum);
            }
        }
        for (Group group : groups) {
            if (!group.seats.local.isEmpty()) {
                matches.merge(group.seats.local.get(0).client, 1, Integer::sum);
            }
        }
        matches.values().removeIf(count -> count <= MAX_MATCHES);
        for (Client client : matches.keySet()) {
            client.session()
                    .cutOff("One message matched more than " + MAX_MATCHES
                            + " of the client's subscriptions. Subscribe once, and share the messages in the client.");
        }
        interests.removeIf(each -> each.sink instanceof Subscription taker && matches.containsKey(taker.client));
        groups.removeIf(group -> group.seats.local.stream().allMatch(member -> matches.containsKey(member.client))
                && group.seats.branches.stream().allMatch(branch -> branch.members == 0)
                && !group.seats.isEmpty());
    }

    /** A 64-bit hash, eight bytes at a time. */
    private long keyOfSubject() {
        long key = subjectLength;
        for (int at = 0; at < subjectLength; at += Long.BYTES) {
            long word = subjectBuffer.getLong(at, ByteOrder.LITTLE_ENDIAN)
                    << (Byte.SIZE * Math.max(0, at + Long.BYTES - subjectLength));
            key = (key ^ word) * 0xBF58476D1CE4E5B9L;
            key ^= key >>> 32;
        }
        return key;
    }
}
