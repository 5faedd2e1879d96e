package dev.weft.streams.service;

import dev.weft.client.internal.stream.Fields;
import dev.weft.client.stream.StreamSpec;
import dev.weft.streams.storage.SafeFile;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The streams of the whole mesh, remembered on disk until they are removed or forgotten. The store that serves a stream has the last
 * word on it: it answers an entry that is wrong with a higher version.
 */
final class Catalog {
    private static final int MAX_GONE = 1024;

    private final SafeFile file;
    private final String broker;
    private final CatalogListener listener;
    private final TreeMap<Long, CatalogEntry> entries = new TreeMap<>();
    private final Map<StreamSpec, List<CatalogEntry>> contestants = new HashMap<>();

    /** The streams on this disk. One that leaves it has been removed. */
    private Set<Long> own = Set.of();

    private boolean isChanged = true;
    private boolean isUnsaved;
    private boolean isFirstUpdate = true;
    private long digest;

    Catalog(SafeFile file, String broker, CatalogListener listener) throws IOException {
        this.file = file;
        this.broker = broker;
        this.listener = listener;
        byte[] saved = file.read();
        if (saved != null) {
            Fields in = Fields.of(saved);
            in.each("entries", each -> CatalogEntry.read(each, broker))
                    .forEach(entry -> entries.put(entry.id(), entry));
            own = Set.copyOf(in.each("own", each -> each.number("id")));
        }
    }

    /** The streams that exist, by name. */
    List<CatalogEntry> all() {
        return entries.values().stream()
                .filter(entry -> !entry.isGone())
                .sorted(Comparator.comparing(entry -> entry.spec().name()))
                .toList();
    }

    List<CatalogEntry> named(String name) {
        return all().stream().filter(entry -> entry.spec().name().equals(name)).toList();
    }

    Stream<StreamSpec> gone() {
        return entries.values().stream().filter(CatalogEntry::isGone).map(CatalogEntry::spec);
    }

    @Nullable
    CatalogEntry find(long id) {
        return entries.get(id);
    }

    /** By id, whether they exist or not. */
    List<CatalogEntry> page(long fromId, int limit) {
        return entries.tailMap(fromId).values().stream().limit(limit).toList();
    }

    /** The same for two catalogs that agree. */
    long digest() {
        return digest;
    }

    /** A stream that has this name, or else one that has some of these subjects. */
    Optional<CatalogEntry> rivalOf(StreamSpec spec) {
        return contestantsOf(spec).stream().findFirst();
    }

    /** Likewise for a stream that exists, other than itself. It is asked for often. */
    Optional<CatalogEntry> twinOf(long id, StreamSpec spec) {
        return contestants.computeIfAbsent(spec, this::contestantsOf).stream()
                .filter(entry -> entry.id() != id)
                .findFirst();
    }

    /** Returns whether it is news. Nothing is saved or told until the next {@link #update}. */
    boolean merge(CatalogEntry entry) {
        CatalogEntry known = entries.get(entry.id());
        if (known != null && !entry.supersedes(known)) {
            return false;
        }
        entries.put(entry.id(), entry);
        contestants.clear();
        isChanged = true;
        isUnsaved = true;
        return true;
    }

    /**
     * Brings the entries into line with this disk, and returns whether anything has changed since the last time.
     *
     * @param onDisk the settings of this store's streams, by id
     * @param servesAlone whether this store, and no other, serves a stream
     */
    boolean update(Map<Long, StreamSpec> onDisk, LongPredicate servesAlone) {
        own.stream()
                .filter(id -> !onDisk.containsKey(id))
                .map(entries::get)
                .filter(entry -> entry != null && !entry.isGone())
                .toList()
                .forEach(entry -> merge(entry.gone()));
        onDisk.forEach((id, spec) -> update(id, spec, servesAlone.test(id)));
        isUnsaved |= !own.equals(onDisk.keySet());
        own = Set.copyOf(onDisk.keySet());
        isFirstUpdate = false;
        if (!isChanged) {
            return false;
        }
        isChanged = false;
        dropOldestGone();
        tell();
        return true;
    }

    void saveIfChanged() throws IOException {
        if (isUnsaved) {
            file.writeBoth(new Fields()
                    .putEach("entries", List.copyOf(entries.values()), CatalogEntry::write)
                    .putEach("own", List.copyOf(own), (out, id) -> out.put("id", id))
                    .encode());
            isUnsaved = false;
        }
    }

    /** A follower that replays its log makes streams that have long been removed, so it tells only of those that it started with. */
    private void update(long id, StreamSpec spec, boolean servesAlone) {
        CatalogEntry known = entries.get(id);
        if (known == null) {
            if (servesAlone || isFirstUpdate) {
                merge(CatalogEntry.of(id, spec, broker));
            }
        } else if (servesAlone && (known.isGone() ? twinOf(id, spec).isEmpty() : isOutdated(known, spec))) {
            merge(known.as(spec, broker));
        }
    }

    private boolean isOutdated(CatalogEntry entry, StreamSpec spec) {
        return !entry.spec().equals(spec)
                || (spec.replicas() == 1 && !entry.broker().equals(broker));
    }

    private List<CatalogEntry> contestantsOf(StreamSpec spec) {
        return entries.values().stream()
                .filter(entry -> !entry.isGone() && entry.contests(spec))
                .sorted(Comparator.comparing(entry -> !entry.spec().name().equals(spec.name())))
                .toList();
    }

    /** In the same order on every store, so that they come to agree. */
    private void dropOldestGone() {
        entries.values().stream()
                .filter(CatalogEntry::isGone)
                .sorted(Comparator.comparingLong(CatalogEntry::sinceMs).reversed())
                .skip(MAX_GONE)
                .toList()
                .forEach(entry -> entries.remove(entry.id()));
    }

    private void tell() {
        Map<Long, List<String>> patterns = new HashMap<>();
        Set<Long> gone = new HashSet<>();
        digest = 0;
        for (CatalogEntry entry : entries.values()) {
            digest += entry.id() * (2 * entry.version() + 1) + entry.sinceMs();
            for (long version = 0; version < entry.version(); version += 2) {
                gone.add(entry.id() + version);
            }
            if (!entry.isGone()) {
                patterns.put(entry.id() + entry.version(), entry.spec().subjects());
            }
        }
        listener.onCatalog(patterns, gone);
    }
}
