package dev.weft.server;

import java.util.Locale;
import java.util.regex.Pattern;

/** Reads sizes, for settings and commands alike. */
public final class Sizes {
    private static final Pattern FORM = Pattern.compile("(\\d{1,18}) ?(?:([kmgt])i?b?|b)?");

    private Sizes() {}

    /** Units are powers of 1024 however they are spelt, as in the JVM's flags and in Spring. Throws an {@link IllegalArgumentException}. */
    public static long parse(String text) {
        var form = FORM.matcher(text.toLowerCase(Locale.ROOT));
        if (form.matches()) {
            long number = Long.parseLong(form.group(1));
            int shift = form.group(2) == null ? 0 : 10 * ("kmgt".indexOf(form.group(2)) + 1);
            if (number > 0 && number <= Long.MAX_VALUE >> shift) {
                return number << shift;
            }
        }
        throw new IllegalArgumentException("Write a whole size above zero, like 512KiB, 64MiB or 2GiB.");
    }
}
