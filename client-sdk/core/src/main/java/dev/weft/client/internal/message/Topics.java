package dev.weft.client.internal.message;

import org.agrona.collections.Hashing;
import org.jspecify.annotations.Nullable;

/** The topics that were lately published to. Any thread may use it: a race only encodes a subject twice. */
public final class Topics {
    private static final int PLACES = 8192;

    private final @Nullable Topic[] known = new Topic[PLACES];

    /** Apart from the topics, so that a miss does not fetch them from memory. */
    private final int[] hashes = new int[PLACES];

    /** Throws a {@link WeftException} if the name is no subject. Each may be in one of two places, so that a collision does not always miss. */
    public Topic of(String name) {
        int place = Hashing.hash(name.hashCode(), PLACES - 1);
        for (int way = 0; way < 2; way++) {
            Topic topic = hashes[place ^ way] == name.hashCode() ? known[place ^ way] : null;
            if (topic != null && topic.subject.name.equals(name)) {
                return topic;
            }
        }
        Topic topic = Topic.of(name);
        if (known[place] != null) {
            known[place ^ 1] = known[place];
            hashes[place ^ 1] = hashes[place];
        }
        hashes[place] = name.hashCode();
        known[place] = topic;
        return topic;
    }
}
