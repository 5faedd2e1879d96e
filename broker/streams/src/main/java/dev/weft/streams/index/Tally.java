package dev.weft.streams.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.LongArrayList;

/** Counts the subjects that a search passes, and the messages of a page of them. */
public final class Tally {
    /** So that a page fits a message of a mebibyte, as JSON too. */
    private static final int PAGE_BYTES = 900_000;

    private static final int BYTES_PER_COUNT = 16;

    private final int offset;
    private final List<String> names = new ArrayList<>();
    private final LongArrayList counts = new LongArrayList();
    private long subjects;
    private int bytes;

    /** The page begins behind so many subjects. */
    public Tally(int offset) {
        this.offset = offset;
    }

    public long subjects() {
        return subjects;
    }

    public List<String> names() {
        return names;
    }

    public long[] counts() {
        return counts.toLongArray();
    }

    /** The rank counts the messages of the subject that came before. */
    void onMessage(byte[] subject, long rank) {
        if (rank == 0 && subjects++ >= offset && bytes < PAGE_BYTES) {
            names.add(new String(subject, UTF_8));
            counts.addLong(0);
            bytes += subject.length + BYTES_PER_COUNT;
        }
        if (subjects - offset == names.size() && !names.isEmpty()) {
            counts.setLong(names.size() - 1, rank + 1);
        }
    }
}
