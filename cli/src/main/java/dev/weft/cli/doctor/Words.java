package dev.weft.cli.doctor;

import java.util.List;
import java.util.regex.Pattern;

/** How findings spell numbers, lists and the words of a command. */
final class Words {
    static final long MIB = 1024 * 1024;

    private static final int MAX_LISTED = 10;
    private static final Pattern PLAIN = Pattern.compile("[\\w@%+=:,./-]+");

    private Words() {}

    static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    static String mib(long bytes) {
        return bytes / MIB + " MiB";
    }

    static String list(List<String> items) {
        return items.size() <= MAX_LISTED
                ? String.join(", ", items)
                : String.join(", ", items.subList(0, MAX_LISTED)) + " and " + (items.size() - MAX_LISTED) + " more";
    }

    /** A name or path that a shell takes as one word, and does not expand. */
    static String shell(Object word) {
        String text = word.toString();
        return PLAIN.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
