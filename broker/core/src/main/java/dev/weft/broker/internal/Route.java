package dev.weft.broker.internal;

import dev.weft.protocol.MessageView;
import dev.weft.protocol.Subjects;
import java.util.ArrayList;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;

/** Where one sender's latest subject goes. Senders repeat subjects, so most messages need no look-up. */
final class Route implements Consumer<Interest> {
    /** One for each outlet that gets a copy. */
    final ArrayList<Interest> interests = new ArrayList<>();

    private final boolean reachesPeers;
    private final byte[] subject = new byte[Subjects.MAX_LENGTH];
    private final UnsafeBuffer subjectBuffer = new UnsafeBuffer(subject);
    private int subjectLength;
    private long trieVersion = -1;

    /** The mesh is full, so what came from a peer never goes on to another. */
    Route(boolean reachesPeers) {
        this.reachesPeers = reachesPeers;
    }

    boolean isFor(MessageView message, long version) {
        return trieVersion == version && message.hasSubject(subjectBuffer, subjectLength);
    }

    void lookUp(MessageView message, SubjectTrie<Interest> trie, long version) {
        subjectLength = message.subjectLength();
        message.copySubject(subject);
        Subjects.verify(subject, subjectLength, false);
        interests.clear();
        trie.match(subject, subjectLength, this);
        for (int i = 0; i < interests.size(); i++) {
            interests.get(i).outlet.matched = false;
        }
        trieVersion = version;
    }

    @Override
    public void accept(Interest interest) {
        Outlet outlet = interest.outlet;
        if (!outlet.matched && (reachesPeers || !outlet.leadsToPeer())) {
            outlet.matched = true;
            interests.add(interest);
        }
    }
}
