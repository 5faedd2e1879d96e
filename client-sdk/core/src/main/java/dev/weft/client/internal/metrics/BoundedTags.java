package dev.weft.client.internal.metrics;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The values of one tag. A subscription may be to a single subject, and a client may have any number of those. */
final class BoundedTags {
    private static final int MAX = 100;

    /** No pattern can be this. */
    private static final String OTHER = "*other*";

    private final Set<String> known = ConcurrentHashMap.newKeySet();

    String tagOf(String name) {
        if (!known.contains(name) && known.size() < MAX) {
            known.add(name);
        }
        return known.contains(name) ? name : OTHER;
    }
}
