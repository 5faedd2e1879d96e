package dev.weft.system.soak;

import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** The tokens to which something has happened, and those to which it is still owed. */
final class Tally {
    private final Map<String, BitSet> bySource = new HashMap<>();
    private final Map<String, Note> owed = new LinkedHashMap<>();

    /** Returns false if it had happened before. */
    boolean add(Note note) {
        boolean isNew = !has(note);
        bySource.computeIfAbsent(note.source(), _ -> new BitSet()).set(note.serial());
        owed.remove(note.token());
        return isNew;
    }

    boolean has(Note note) {
        return bySource.containsKey(note.source())
                && bySource.get(note.source()).get(note.serial());
    }

    void owe(Note note) {
        if (!has(note)) {
            owed.put(note.token(), note);
        }
    }

    Stream<Note> owedBefore(long ns) {
        return owed.values().stream().filter(note -> note.madeNs() < ns);
    }

    /** Returns how many that were. */
    int writeOff(long ns) {
        int before = owed.size();
        owed.values().removeIf(note -> note.madeNs() < ns);
        return before - owed.size();
    }
}
