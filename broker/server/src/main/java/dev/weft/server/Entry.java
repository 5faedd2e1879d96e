package dev.weft.server;

import java.util.List;

/**
 * One value of a config file.
 *
 * @param steps the parts of its key, as written, of which an index like {@code [0]} is one
 * @param text empty if the key has no value, or an empty list or map
 * @param line counted from 1
 */
record Entry(List<String> steps, String text, int line) {
    /** Whether the key ends here. */
    boolean isValue() {
        return steps.isEmpty();
    }

    /** The same value, seen from inside the first part of its key. */
    Entry inner() {
        return new Entry(steps.subList(1, steps.size()), text, line);
    }
}
