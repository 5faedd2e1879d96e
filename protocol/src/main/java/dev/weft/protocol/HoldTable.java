package dev.weft.protocol;

import dev.weft.protocol.stream.StreamSubjects;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The holds that are in force, by pattern, at either end of a session. A subject remembers which patterns match it, so a message costs the same
 * however many holds there are. A pattern stays for a while after its last hold, since one that was held is soon held again.
 */
public final class HoldTable<H> {
    private final SubjectTrie<Entry<H>> trie = new SubjectTrie<>();
    private final List<Entry<H>> entries = new ArrayList<>();
    private Object version = new Object();

    /** The holds on one pattern. */
    public static final class Entry<H> extends SubjectTrie.Value {
        public final byte[] pattern;
        public final List<H> holds = new ArrayList<>(1);
        private boolean isRecent;

        private Entry(byte[] pattern) {
            this.pattern = pattern;
        }
    }

    /** What one subject remembers. */
    public static final class Matches<H> implements Consumer<Entry<H>> {
        private final List<Entry<H>> entries = new ArrayList<>(0);
        private @Nullable Object version;

        /** For a caller that is about to use it for another subject. */
        public void forget() {
            version = null;
        }

        @Override
        public void accept(Entry<H> entry) {
            entries.add(entry);
        }
    }

    /** The pattern's bytes are kept. To release the hold, the caller takes it from the entry. */
    public Entry<H> add(byte[] pattern, H hold) {
        Entry<H> entry = trie.find(pattern);
        if (entry == null) {
            entry = new Entry<>(pattern);
            trie.add(pattern, entry);
            entries.add(entry);
            version = new Object();
        }
        entry.holds.add(hold);
        entry.isRecent = true;
        return entry;
    }

    /** The patterns that match the subject in the first {@code length} bytes. Some may have no hold now. */
    public List<Entry<H>> match(byte[] subject, int length, Matches<H> known) {
        if (!version.equals(known.version)) {
            known.version = version;
            known.entries.clear();
            trie.match(subject, length, known);
            for (int i = known.entries.size() - 1; i >= 0; i--) {
                if (!StreamSubjects.isSameKind(known.entries.get(i).pattern, subject, length)) {
                    known.entries.remove(i);
                }
            }
        }
        return known.entries;
    }

    /** Forgets the patterns that have had no hold since the last call. */
    public void sweep() {
        if (!entries.isEmpty() && entries.removeIf(this::removeIfUnused)) {
            version = new Object();
        }
    }

    private boolean removeIfUnused(Entry<H> entry) {
        boolean isUnused = !entry.isRecent && entry.holds.isEmpty();
        entry.isRecent = false;
        if (isUnused) {
            trie.remove(entry.pattern, entry);
        }
        return isUnused;
    }
}
