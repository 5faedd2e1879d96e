package dev.weft.broker.internal;

import dev.weft.protocol.MessageView;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.sbe.Policy;
import java.util.ArrayList;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Where one sender's latest subject goes. Senders repeat subjects, so most messages need no look-up. */
final class Route implements Consumer<Interest> {
    /** One for each subscription and each peer that gets a copy. */
    final ArrayList<Interest> interests = new ArrayList<>();

    /** The groups that get what is published. */
    final ArrayList<Group> groups = new ArrayList<>();

    /** The one that gets requests: that with the most specific pattern. */
    @Nullable
    Group responders;

    private final Party sender;
    private final byte[] subject = new byte[Subjects.MAX_LENGTH];
    private final UnsafeBuffer subjectBuffer = new UnsafeBuffer(subject);
    private int subjectLength;
    private long trieVersion = -1;

    Route(Party sender) {
        this.sender = sender;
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
        interests.clear();
        groups.clear();
        responders = null;
        trie.match(subject, subjectLength, this);
        for (int i = 0; i < interests.size(); i++) {
            if (interests.get(i).sink instanceof Outlet outlet) {
                outlet.matched = false;
            }
        }
        trieVersion = version;
    }

    /** The mesh is full, and a publisher's own broker serves the groups. So what a peer sends is for subscriptions alone. */
    @Override
    public void accept(Interest interest) {
        if (interest.sink instanceof Subscription subscription) {
            if (subscription.takesFrom(sender)) {
                interests.add(interest);
            }
        } else if (sender.isPeer()) {
            return;
        } else if (interest.sink instanceof Outlet toPeer) {
            if (!toPeer.matched) {
                toPeer.matched = true;
                interests.add(interest);
            }
        } else if (interest.sink instanceof Group group) {
            if (group.terms.policy() != Policy.RESPONDER) {
                groups.add(group);
            } else if (responders == null) {
                responders = group;
            }
        }
    }
}
