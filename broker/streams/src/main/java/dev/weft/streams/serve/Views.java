package dev.weft.streams.serve;

import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.SubjectTrie;
import dev.weft.protocol.stream.Filters;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.streams.index.Search;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The filters that a stream's readers and consumers use. The messages that match each are looked up once, and then added as they come. */
public final class Views {
    private final StoredStream stream;
    private final Searches searches;
    private final MemoryPool memory;
    private final Map<String, View> byFilter = new LinkedHashMap<>();
    private final SubjectTrie<Entry> narrow = new SubjectTrie<>();
    private final View all;

    @SuppressWarnings("UnnecessaryLambda") // it is made once, and not for each message
    private final Consumer<Entry> adder = entry -> add(entry.view);

    private long added;

    /** One pattern of a view's filter. */
    private static final class Entry extends SubjectTrie.Value {
        final byte[] pattern;
        final View view;

        Entry(byte[] pattern, View view) {
            this.pattern = pattern;
            this.view = view;
        }
    }

    /** The messages that match one filter. */
    public final class View {
        private final String filter;
        private final List<Entry> entries;

        /** Null if all do. It may still have some that are deleted. */
        private final @Nullable SequenceSet matching;

        private final Set<Runnable> waiting = new LinkedHashSet<>();
        private long from = Long.MAX_VALUE;

        /** The last message that may have matched, of those that retention has dropped and the set no longer has. */
        private long lastDropped;

        private long charged;
        private int users;

        private View(String filter, @Nullable SequenceSet matching) {
            this.filter = filter;
            this.matching = matching;
            entries = Filters.patternsOf(filter).stream()
                    .map(pattern -> new Entry(pattern, this))
                    .toList();
            lastDropped = stream.droppedBefore() - 1;
        }

        /** The first from this number on, or {@link SequenceSet#NONE}. */
        public long next(long sequence) {
            SequenceSet live = stream.holdings.live;
            if (matching == null) {
                return live.ceiling(sequence);
            }
            long found = matching.ceiling(Math.max(sequence, stream.droppedBefore()));
            for (; found != SequenceSet.NONE && !live.contains(found); found = matching.ceiling(found)) {
                matching.remove(found);
            }
            return found;
        }

        public boolean contains(long sequence) {
            return (matching == null || matching.contains(sequence)) && stream.holdings.live.contains(sequence);
        }

        /** A new set of those from this number on. */
        public SequenceSet from(long sequence) {
            SequenceSet live = stream.holdings.live;
            return matching == null
                    ? live.between(sequence, SequenceSet.NONE)
                    : matching.between(sequence, SequenceSet.NONE).common(live);
        }

        public long count(long sequence) {
            long all = stream.holdings.live.count(sequence, SequenceSet.NONE);
            if (matching == null) {
                return all;
            }
            return all == stream.next() - sequence
                    ? matching.count(sequence, SequenceSet.NONE)
                    : from(sequence).size();
        }

        /** Whether retention may have dropped a message that matches, from this number on. */
        public boolean hasDropped(long sequence) {
            return sequence < stream.droppedBefore()
                    && (matching == null
                            || sequence <= lastDropped
                            || matching.ceiling(sequence) < stream.droppedBefore());
        }

        /** Acts once, at the next message. It must not read or change the stream at once. */
        public void await(Runnable action) {
            waiting.add(action);
        }

        public void release(Runnable action) {
            waiting.remove(action);
            if (--users == 0 && matching != null && byFilter.remove(filter, this)) {
                entries.forEach(entry -> narrow.remove(entry.pattern, entry));
                memory.give(charged);
            }
        }

        private void wake() {
            if (!waiting.isEmpty()) {
                waiting.forEach(Runnable::run);
                waiting.clear();
            }
        }

        private void charge(SequenceSet set) {
            memory.give(charged);
            charged = set.memoryBytes();
            memory.take(charged);
        }
    }

    Views(StoredStream stream, Searches searches, MemoryPool memory) {
        this.searches = searches;
        this.stream = stream;
        this.memory = memory;
        all = new View(">", null);
    }

    /** It knows the messages from this number on, until it is released. It may have to {@linkplain Searches#find search}. */
    public View open(String filter, long from) throws IOException {
        View view = viewOf(filter);
        boolean isKnown = view != null && (view.matching == null || view.from <= from);
        return open(filter, from, isKnown ? new SequenceSet() : searches.find(Search.Query.all(filter), from));
    }

    /** For a caller that has found all that match from this number on. */
    View open(String filter, long from, SequenceSet found) {
        View view = viewOf(filter);
        if (view == null) {
            view = new View(filter, new SequenceSet());
            byFilter.put(filter, view);
            view.entries.forEach(entry -> narrow.add(entry.pattern, entry));
        }
        SequenceSet matching = view.matching;
        if (matching != null && from < view.from) {
            matching.addAll(found.between(from, SequenceSet.NONE));
            matching.addAll(stream.holdings.unindexed);
            view.from = from;
            view.lastDropped = from < stream.droppedBefore() ? stream.droppedBefore() - 1 : view.lastDropped;
            view.charge(matching);
        }
        view.users++;
        return view;
    }

    /** Throws a {@link Refusal} if a new filter would be too much. */
    public void requireRoom(String filter) {
        if (memory.used() > memory.limit() && viewOf(filter) == null) {
            throw new Refusal(
                    Code.LIMIT,
                    "The filters that are in use take all the memory that the store has for them. End some reads, or raise the broker's memory-budget.");
        }
    }

    /** The stream has been mended. */
    public void wakeAll() {
        all.wake();
        byFilter.values().forEach(View::wake);
    }

    /** Lets go of what has been deleted. */
    public void tick() {
        for (View view : byFilter.values()) {
            SequenceSet matching = Objects.requireNonNull(view.matching);
            if (matching.first() < stream.droppedBefore()) {
                view.lastDropped = Math.max(
                        view.lastDropped,
                        matching.between(0, stream.droppedBefore()).last());
                matching.remove(0, stream.droppedBefore());
            }
            if (matching.memoryBytes() > 2 * view.charged) {
                matching.removeAll(matching.copy().removeAll(stream.holdings.live));
                view.charge(matching);
            }
        }
    }

    void onStored(byte[] subject, long sequence) {
        searches.onStored(subject, sequence);
        all.wake();
        if (!byFilter.isEmpty()) {
            added = sequence;
            narrow.match(subject, subject.length, adder);
        }
    }

    void close() {
        byFilter.values().forEach(view -> memory.give(view.charged));
        byFilter.clear();
    }

    private @Nullable View viewOf(String filter) {
        return Filters.patternsOf(filter).stream().anyMatch(stream::isCoveredBy) ? all : byFilter.get(filter);
    }

    private void add(View view) {
        Objects.requireNonNull(view.matching).add(added);
        view.wake();
    }
}
