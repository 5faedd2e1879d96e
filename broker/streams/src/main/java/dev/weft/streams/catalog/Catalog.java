package dev.weft.streams.catalog;

import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.streams.disk.SafeFile;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The streams of the whole mesh, remembered on disk until they are removed or forgotten. The store that serves a stream has the last
 * word on it: it answers an entry that is wrong with a higher version.
 */
public final class Catalog {
    private static final int MAX_GONE = 1024;

    /** A larger catalog is saved once a second, and not at each change. The other stores, and the streams on this disk, cover for that. */
    private static final int SAVED_AT_ONCE = 256;

    private final SafeFile file;
    private final StorePort port;
    private final LongConsumer onTouched;
    private final TreeMap<Long, CatalogEntry> entries = new TreeMap<>();

    /** The streams that exist, under their names, and under a space and what comes before the first wildcard of each pattern. */
    private final TreeMap<String, Set<Long>> byKey = new TreeMap<>();

    /** In the same order on every store, so that they come to agree. */
    private final TreeSet<CatalogEntry> gone =
            new TreeSet<>(Comparator.comparingLong(CatalogEntry::sinceMs).thenComparingLong(CatalogEntry::id));

    /** The latest settings that edits have replaced. */
    private final ArrayDeque<StreamConfig> replaced = new ArrayDeque<>();

    /** The ids by the number of their last change here, and the other way round. */
    private final TreeMap<Long, Long> byChange = new TreeMap<>();

    private final Map<Long, Long> changeOf = new HashMap<>();
    private long changes;
    private boolean isUnsaved;
    private long digest;

    private record Saved(List<CatalogEntry> entries) {}

    /** The listener hears of each stream whose entry, or whose rival's, has changed. */
    public Catalog(SafeFile file, StorePort port, LongConsumer onTouched) throws IOException {
        this.file = file;
        this.port = port;
        this.onTouched = onTouched;
        byte[] saved = file.readAndMend();
        if (saved != null && file.version() == SafeFile.VERSION) {
            Records.decode(Saved.class, saved).entries.forEach(this::add);
        }
    }

    /** Tells the broker of all that it knows. From then on it tells each change. */
    public void announce() {
        announce(entries.values());
    }

    public int size() {
        return entries.size() - gone.size();
    }

    /** The streams that exist, by name. */
    public List<CatalogEntry> all() {
        return entries.values().stream()
                .filter(entry -> !entry.isGone())
                .sorted(Comparator.comparing(CatalogEntry::name))
                .toList();
    }

    public List<CatalogEntry> named(String name) {
        return byKey.getOrDefault(name, Set.of()).stream()
                .map(this::require)
                .filter(entry -> entry.name().equals(name))
                .toList();
    }

    /** The streams that capture some subject that matches. */
    public List<CatalogEntry> overlapping(String pattern) {
        return overlapping(pattern, 0);
    }

    public Stream<CatalogEntry> gone() {
        return gone.stream();
    }

    /** Whether a stream has lately captured this subject under earlier settings. */
    public boolean hasLetGo(String subject) {
        return replaced.stream().anyMatch(config -> config.overlaps(subject));
    }

    public @Nullable CatalogEntry find(long id) {
        return entries.get(id);
    }

    /** A stream other than this one that has this name, or else one that has some of these subjects. */
    public Optional<CatalogEntry> rivalOf(long id, StreamConfig config) {
        List<CatalogEntry> rivals = contestantsOf(id, config);
        return rivals.isEmpty() ? Optional.empty() : Optional.of(rivals.get(0));
    }

    /** Returns whether it is news. */
    public boolean merge(CatalogEntry entry) {
        CatalogEntry known = entries.get(entry.id());
        if (known != null
                ? !entry.supersedes(known)
                : entry.isGone() && gone.size() == MAX_GONE && gone.lower(entry) == null) {
            return false;
        }
        if (known != null) {
            remove(known);
            replaced.add(known.config());
            if (replaced.size() > MAX_GONE) {
                replaced.remove();
            }
            contestantsOf(known.id(), known.config()).forEach(rival -> onTouched.accept(rival.id()));
        }
        add(entry);
        if (gone.size() > MAX_GONE) {
            remove(gone.first());
        }
        isUnsaved = true;
        announce(List.of(entry));
        onTouched.accept(entry.id());
        contestantsOf(entry.id(), entry.config()).forEach(rival -> onTouched.accept(rival.id()));
        return true;
    }

    public void saveIfSmall() throws IOException {
        if (entries.size() <= SAVED_AT_ONCE) {
            save();
        }
    }

    public void save() throws IOException {
        if (isUnsaved) {
            file.write(Records.encode(Saved.class, new Saved(List.copyOf(entries.values()))));
            isUnsaved = false;
        }
    }

    /** The number of its last change. They are counted anew at each start. */
    long changes() {
        return changes;
    }

    /** The next so many entries that have changed after this change, whether they exist or not, each under the number of its own. */
    NavigableMap<Long, CatalogEntry> changedAfter(long change, int limit) {
        var page = new TreeMap<Long, CatalogEntry>();
        byChange.tailMap(change, false).entrySet().stream()
                .limit(limit)
                .forEach(each -> page.put(each.getKey(), require(each.getValue())));
        return page;
    }

    /** The same for two catalogs that agree. */
    long digest() {
        return digest;
    }

    /** Other than this stream. It is asked of each stream at a start, and whenever another store serves other streams. */
    private List<CatalogEntry> contestantsOf(long id, StreamConfig config) {
        var found = new ArrayList<CatalogEntry>();
        for (long other : byKey.getOrDefault(config.name(), Set.of())) {
            if (other != id) {
                found.add(require(other));
            }
        }
        config.subjects().forEach(pattern -> found.addAll(overlapping(pattern, id)));
        return found;
    }

    private List<CatalogEntry> overlapping(String pattern, long exceptId) {
        String key = keyOf(pattern);
        var ids = new LinkedHashSet<Long>();
        for (int end = 1; end > 0 && end < key.length(); end = key.indexOf('.', end) + 1) {
            ids.addAll(byKey.getOrDefault(key.substring(0, end), Set.of()));
        }
        byKey.subMap(key, key + Character.MAX_VALUE).values().forEach(ids::addAll);
        ids.remove(exceptId);
        return ids.isEmpty()
                ? List.of()
                : ids.stream()
                        .map(this::require)
                        .filter(entry -> entry.config().overlaps(pattern))
                        .toList();
    }

    private void add(CatalogEntry entry) {
        entries.put(entry.id(), entry);
        byChange.put(++changes, entry.id());
        changeOf.put(entry.id(), changes);
        digest += entry.digest();
        if (entry.isGone()) {
            gone.add(entry);
        } else {
            keysOf(entry)
                    .forEach(key ->
                            byKey.computeIfAbsent(key, each -> new TreeSet<>()).add(entry.id()));
        }
    }

    private void remove(CatalogEntry entry) {
        entries.remove(entry.id());
        byChange.remove(Objects.requireNonNull(changeOf.remove(entry.id())));
        digest -= entry.digest();
        gone.remove(entry);
        keysOf(entry)
                .forEach(key -> byKey.computeIfPresent(
                        key, (each, ids) -> ids.remove(entry.id()) && ids.isEmpty() ? null : ids));
    }

    /** A stream whose settings change, or that returns after it was forgotten, has a new id for the broker. */
    private void announce(Collection<CatalogEntry> news) {
        Map<Long, List<String>> patterns = new LinkedHashMap<>();
        Set<Long> ended = new LinkedHashSet<>();
        for (CatalogEntry entry : news) {
            for (long version = 0; version < entry.version(); version += 2) {
                ended.add(entry.id() + version);
            }
            if (!entry.isGone()) {
                patterns.put(entry.id() + entry.version(), entry.config().subjects());
            }
        }
        port.announce(patterns, ended);
    }

    private CatalogEntry require(long id) {
        return Objects.requireNonNull(entries.get(id));
    }

    private static Stream<String> keysOf(CatalogEntry entry) {
        return Stream.concat(
                Stream.of(entry.name()), entry.config().subjects().stream().map(Catalog::keyOf));
    }

    private static String keyOf(String pattern) {
        int end = 0;
        String tokens = pattern + ".";
        while (end < tokens.length() && !tokens.startsWith("*.", end) && !tokens.startsWith(">.", end)) {
            end = tokens.indexOf('.', end) + 1;
        }
        return " " + tokens.substring(0, end);
    }
}
