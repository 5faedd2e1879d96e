package dev.weft.streams.index;

import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.StoreHeaders;
import dev.weft.streams.disk.Limits;
import dev.weft.streams.disk.LruCache;
import dev.weft.streams.disk.StreamFiles;
import dev.weft.streams.log.KeptMessages;
import dev.weft.streams.log.StoredMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One stream's index. Entries are added in the order of the messages, first to a {@link Memtable} and from there to {@link Run}s, which are
 * merged in tiers. None is ever changed or deleted: a lookup passes over those of deleted messages, and a merge leaves them out.
 */
public final class StreamIndex {
    private static final int RUNS_IN_A_MERGE = 4;

    /** A smaller file is not written anew just for its waste. */
    private static final int PAGES_WORTH_CLEANING = 16;

    private final StreamFiles files;
    private final LruCache<Page.Place, Page> pages;
    private final Limits limits;
    private final Owner owner;

    /** The oldest first. */
    private final List<Run> runs = new ArrayList<>();

    private Memtable memtable = new Memtable();
    private @Nullable Merge merge;
    private long lastNumber;
    private long edition;
    private long flushedUntil;
    private long next;
    private long unflushedBytes;
    private boolean hasNewTimers;

    /** The stream, which says what is still needed. */
    public interface Owner extends KeptMessages {
        /** From when an id counts, given the time in its entry. It is long ago if a purge has forgotten it. */
        long timeOfId(long sequence, long timeMs);

        /** Ids from before this time are no longer needed. */
        long oldestIdMs();
    }

    /** What a checkpoint keeps of it. The messages from {@code until} on are read again at the next start. */
    public record Saved(List<Run.Saved> runs, long until, long lastNumber) {
        public static final Saved EMPTY = new Saved(List.of(), 1, 0);
    }

    private record Merge(List<Run> sources, RunWriter writer) {}

    public StreamIndex(StreamFiles files, LruCache<Page.Place, Page> pages, Limits limits, Owner owner, Saved saved) {
        this.files = files;
        this.pages = pages;
        this.limits = limits;
        this.owner = owner;
        saved.runs.forEach(each -> runs.add(new Run(each, files, pages)));
        lastNumber = saved.lastNumber;
        flushedUntil = saved.until;
        next = saved.until;
    }

    public Saved save() {
        return new Saved(runs.stream().map(run -> run.saved).toList(), flushedUntil, lastNumber);
    }

    public Stream<Path> paths() {
        return runs.stream().map(run -> run.path);
    }

    /** The first message that it has not been told of. */
    public long next() {
        return next;
    }

    /** The first that is in none of its files. */
    public long flushedUntil() {
        return flushedUntil;
    }

    public long memoryBytes() {
        return memtable.memoryBytes();
    }

    /** How much a start would have to read. */
    public long unflushedBytes() {
        return unflushedBytes;
    }

    public boolean hasTimers() {
        for (int i = 0; i < runs.size(); i++) {
            if (runs.get(i).saved.timers() > 0) {
                return true;
            }
        }
        return hasNewTimers;
    }

    /** The time is that which counts now, if the clock has been corrected since the message was stored. */
    public void add(StoredMessage message, StoreHeaders headers, long timeMs) {
        long sequence = message.sequence();
        if (!headers.isHidden()) {
            memtable.addPosting(message.subject(), sequence);
        }
        Bytes id = headers.id();
        if (id != null) {
            addId(id, sequence, timeMs, IndexQueries.contentOf(message.subject(), message.body()));
        }
        long dueMs = dueMs(headers, timeMs);
        if (dueMs != Long.MAX_VALUE) {
            memtable.put(Keys.timer(dueMs, sequence), new ByteWriter(Long.BYTES).putLong(timeMs));
            hasNewTimers = true;
        }
        unflushedBytes += Block.HEADER_LENGTH + message.body().length();
        next = sequence + 1;
    }

    public void addId(Bytes id, long sequence, long timeMs, long content) {
        memtable.put(
                Keys.withSequence(Keys.idPrefix(id), sequence),
                new ByteWriter(2 * Long.BYTES).putLong(timeMs).putLong(content));
    }

    /** When a delayed message enters its stream, or another expires; or else the highest time there can be. */
    public static long dueMs(StoreHeaders headers, long timeMs) {
        if (headers.has(StoreHeaders.Option.FOR)) {
            return Long.MAX_VALUE;
        } else if (headers.isHidden()) {
            return Math.max(
                    timeMs + Math.max(0, headers.get(StoreHeaders.Option.DELAY)), headers.get(StoreHeaders.Option.AT));
        }
        return headers.has(StoreHeaders.Option.TTL) ? timeMs + headers.get(StoreHeaders.Option.TTL) : Long.MAX_VALUE;
    }

    /** There is no message before this one that it has not been told of. */
    public void passTo(long sequence) {
        next = Math.max(next, sequence);
    }

    /** Forgets all from the run with this message on, and has to be told again. */
    public void forgetFrom(long sequence) {
        abandonMerge();
        edition++;
        flushedUntil = Math.min(flushedUntil, sequence);
        while (!runs.isEmpty() && runs.get(runs.size() - 1).saved.until() > sequence) {
            Run run = runs.remove(runs.size() - 1);
            flushedUntil = Math.min(flushedUntil, run.saved.from());
            files.discard(run.path);
        }
        next = flushedUntil;
        clearMemtable();
    }

    /** At a start. */
    public void forgetFilesOtherThan(Set<Path> present) {
        runs.stream()
                .filter(run -> !present.contains(run.path))
                .findFirst()
                .ifPresent(run -> forgetFrom(run.saved.from()));
    }

    public void flush() throws IOException {
        RunWriter writer = newWriter(memtable.from(new byte[0]), memtable.size());
        writer.step(Long.MAX_VALUE);
        addRun(runs.size(), writer.finish(flushedUntil, next));
        flushedUntil = next;
        clearMemtable();
    }

    /** Drops needless files, and does a step of a merge if one is due. Returns whether anything has changed. */
    public boolean upkeep(long bytes, long room) throws IOException {
        if (merge == null) {
            List<Run> needless = runs.stream()
                    .filter(run -> owner.nextKept(run.saved.from()) >= run.saved.until() && hasNoNeededId(run))
                    .toList();
            needless.forEach(run -> files.discard(run.path));
            List<Run> sources = runs.removeAll(needless) ? List.of() : dueForMerge();
            if (sources.isEmpty()
                    || sources.stream().mapToLong(run -> run.saved.treePages()).sum() * Page.LENGTH > room) {
                return !needless.isEmpty();
            }
            var all = new ArrayList<Entries>();
            for (Run run : sources) {
                all.add(run.from(new byte[0]));
            }
            merge = new Merge(
                    sources,
                    newWriter(
                            Entries.merged(all),
                            sources.stream()
                                    .mapToLong(run -> run.saved.entries())
                                    .sum()));
        }
        if (merge.writer.step(bytes)) {
            List<Run> sources = merge.sources;
            addRun(
                    runs.indexOf(sources.get(0)),
                    merge.writer.finish(
                            sources.get(0).saved.from(),
                            sources.get(sources.size() - 1).saved.until()));
            runs.removeAll(sources);
            sources.forEach(run -> files.discard(run.path));
            merge = null;
        }
        return true;
    }

    /** Reads the page that has so many before it, in all files together, and returns whether there is one. Throws if it is damaged. */
    public boolean verifyPage(long place) throws IOException {
        long left = place;
        for (Run run : runs) {
            if (left < run.saved.treePages() + run.saved.bloomPages()) {
                run.verify((int) left);
                return true;
            }
            left -= run.saved.treePages() + run.saved.bloomPages();
        }
        return false;
    }

    /** How often it has forgotten what it knew. */
    long edition() {
        return edition;
    }

    /** Visits the entries with exactly this prefix, the newest first, for as long as the visitor says true. */
    void lookUp(byte[] prefix, Predicate<Run.Saved> mayMatter, BiPredicate<byte[], Bytes> visitor) throws IOException {
        long hash = runs.isEmpty() ? 0 : Keys.hashOfPrefix(prefix, prefix.length);
        for (int i = runs.size(); i >= 0; i--) {
            if (i < runs.size()
                    && !(mayMatter.test(runs.get(i).saved) && runs.get(i).mayHave(hash))) {
                continue;
            }
            for (Entries entries = i == runs.size()
                            ? memtable.from(prefix)
                            : runs.get(i).from(prefix);
                    entries.next() && Keys.startsWith(entries.key(), prefix); ) {
                if (!visitor.test(entries.key(), entries.value())) {
                    return;
                }
            }
        }
    }

    /** All entries from a key on. */
    Entries from(byte[] key, Predicate<Run.Saved> mayMatter) throws IOException {
        var all = new ArrayList<>(List.of(memtable.from(key)));
        for (Run run : runs) {
            if (mayMatter.test(run.saved)) {
                all.add(run.from(key));
            }
        }
        return Entries.merged(all);
    }

    /** The newest row of enough runs of one size. Or else one that is mostly waste. */
    private List<Run> dueForMerge() {
        for (int until = runs.size(), from = until; until > 0; until = from) {
            for (long largest = 0;
                    from > 0 && (largest == 0 || runs.get(from - 1).saved.treePages() <= 2 * largest);
                    from--) {
                largest = Math.max(largest, runs.get(from - 1).saved.treePages());
            }
            if (until - from >= RUNS_IN_A_MERGE) {
                return List.copyOf(runs.subList(from, until));
            }
        }
        return runs.stream().filter(this::isMostlyWaste).limit(1).toList();
    }

    private boolean isMostlyWaste(Run run) {
        Run.Saved saved = run.saved;
        if (saved.treePages() < PAGES_WORTH_CLEANING) {
            return false;
        }
        long needed = Math.min(
                        saved.postings() + saved.timers(),
                        2 * owner.keptBetween(saved.from(), saved.until()).size())
                + (hasNoNeededId(run) ? 0 : saved.ids());
        return 2 * needed <= saved.postings() + saved.timers() + saved.ids()
                && needed < saved.postings() + saved.timers() + saved.ids();
    }

    private boolean hasNoNeededId(Run run) {
        return run.saved.ids() == 0 || run.saved.newestIdMs() < owner.oldestIdMs();
    }

    private RunWriter newWriter(Entries source, long mostEntries) {
        return new RunWriter(files, ++lastNumber, source, owner, mostEntries, limits.pageBytes());
    }

    private void addRun(int place, Run.@Nullable Saved saved) {
        if (saved != null) {
            runs.add(place, new Run(saved, files, pages));
        }
    }

    private void abandonMerge() {
        if (merge != null) {
            files.discard(merge.writer.path);
            merge = null;
        }
    }

    private void clearMemtable() {
        memtable = new Memtable();
        unflushedBytes = 0;
        hasNewTimers = false;
    }
}
