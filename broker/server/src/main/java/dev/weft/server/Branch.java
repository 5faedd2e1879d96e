package dev.weft.server;

import dev.weft.fabric.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/**
 * All that a config file has under one key, which its reader takes as a value, a list or a map.
 *
 * @param key in full, like {@code weft.permissions[0].publish}
 * @param file its quoted name
 */
record Branch(String key, String file, List<Entry> entries) {
    private static final Pattern INDEX = Pattern.compile("\\[\\d{1,9}]");

    /** For an error. */
    String place() {
        int line = entries.isEmpty() ? 0 : entries.getFirst().line();
        return (key.isEmpty() ? "The top of " : key + " in ") + file + (line == 0 ? "" : " at line " + line);
    }

    ServerException bad(String problem) {
        return ServerException.badSetting(place() + " " + problem);
    }

    Written asValue() {
        for (Entry entry : entries) {
            if (!entry.isValue()) {
                String step = entry.steps().getFirst();
                throw bad(
                        isIndex(entry)
                                ? "is a list. Give it one value."
                                : "has the key " + Text.quoted(step)
                                        + ", but takes no keys. Check the indentation, and put no space after a colon inside a value.");
            }
        }
        if (entries.size() > 1) {
            throw bad("is set twice. Keep one; a list takes its values separated by commas.");
        }
        return new Written(entries.getFirst().text(), place());
    }

    /** A list, or one value that may have commas. */
    List<Written> asValues() {
        return entries.stream().anyMatch(Branch::isIndex)
                ? asItems().stream().map(Branch::asValue).toList()
                : asValue().splitAtCommas();
    }

    List<Branch> asItems() {
        Map<Integer, Branch> items = new TreeMap<>();
        for (Entry entry : entries) {
            if (isIndex(entry)) {
                String step = entry.steps().getFirst();
                int index = Integer.parseInt(step.substring(1, step.length() - 1));
                items.computeIfAbsent(index, _ -> below(key + "[" + index + "]"))
                        .entries
                        .add(entry.inner());
            } else if (entries.stream().anyMatch(Branch::isIndex)) {
                throw bad("is set twice. Keep one.");
            } else if (!isEmpty(entry)) {
                throw bad(
                        "is no list. Begin each of its items with '- ', or in a properties file with [0], [1] and so on.");
            }
        }
        if (items.keySet().stream().anyMatch(index -> index >= items.size())) {
            throw bad("has a gap. Number its items from [0] on.");
        }
        return List.copyOf(items.values());
    }

    /**
     * Sorts the entries by their next key.
     *
     * @param wanted the keys in words, for an error
     * @param speller gets a key as written and its place, and returns its proper spelling or refuses it
     */
    Map<String, Branch> asMap(String wanted, BiFunction<String, Branch, String> speller) {
        Map<String, Branch> branches = new LinkedHashMap<>();
        for (Entry entry : entries) {
            if (isIndex(entry) || (entry.isValue() && !isEmpty(entry))) {
                throw bad("is " + (isIndex(entry) ? "a list" : "one value") + ". Give it " + wanted + ".");
            }
            if (!entry.isValue()) {
                String name = speller.apply(entry.steps().getFirst(), new Branch(key, file, List.of(entry)));
                branches.computeIfAbsent(name, _ -> below(key.isEmpty() ? name : key + "." + name))
                        .entries
                        .add(entry.inner());
            }
        }
        return branches;
    }

    /** The error for a branch of one entry, whose next key does not exist. */
    ServerException unknown(String advice) {
        Entry entry = entries.getFirst();
        String written = (key.isEmpty() ? "" : key + ".") + entry.steps().getFirst();
        return ServerException.badSetting(
                "Unknown setting " + new Branch(Text.quoted(written), file, entries).place() + ". " + advice);
    }

    private Branch below(String fullKey) {
        return new Branch(fullKey, file, new ArrayList<>());
    }

    private static boolean isIndex(Entry entry) {
        return !entry.isValue() && INDEX.matcher(entry.steps().getFirst()).matches();
    }

    private static boolean isEmpty(Entry entry) {
        return entry.isValue() && entry.text().isEmpty();
    }
}
