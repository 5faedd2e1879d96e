package dev.weft.streams.service;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** Hears what a store knows of the mesh's streams: before it has started, and then at each change. It runs on the store's thread. */
@FunctionalInterface
interface CatalogListener {
    /**
     * An id stands for one list of patterns, and once it is gone it never comes back. A stream that returns after it was forgotten,
     * or whose settings change, has a new one. So what several stores tell can be merged in any order.
     *
     * @param patterns of each stream that exists, whether it is served or away
     * @param gone the ids of the latest 1,024 streams that were removed or forgotten, and the earlier ids of any stream
     */
    void onCatalog(Map<Long, List<String>> patterns, Set<Long> gone);
}
