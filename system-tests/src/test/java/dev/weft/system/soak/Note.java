package dev.weft.system.soak;

import java.util.List;

/**
 * A line that a service wrote: its time, what happened, and further words. One about a token goes on with that token's
 * source, number and time of making.
 */
record Note(long ns, List<String> words) {
    static Note parse(String line) {
        List<String> all = List.of(line.split(" "));
        return new Note(Long.parseLong(all.getFirst().substring(1)), all.subList(1, all.size()));
    }

    /** The service, like {@code b3}, of a connection, source or subscription, like {@code b3-far/news.b}. */
    static String serviceOf(String name) {
        return name.split("[-/]", 2)[0];
    }

    /** The first token of a source's subject or of a subscription's pattern. */
    static String topicOf(String name) {
        return name.split("[/.]", 3)[1];
    }

    String what() {
        return words.getFirst();
    }

    String word(int index) {
        return words.get(index);
    }

    long number(int index) {
        return Long.parseLong(words.get(index));
    }

    String source() {
        return word(1);
    }

    int serial() {
        return (int) number(2);
    }

    long madeNs() {
        return number(3);
    }

    String token() {
        return source() + " #" + serial();
    }

    @Override
    public String toString() {
        return String.join(" ", words);
    }
}
