package dev.weft.server;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;

/** Compares names as people write them, whatever their case, hyphens and underscores. */
public final class Spelling {
    /** Longer than any valid name, and it bounds the work. */
    private static final int MAX_COMPARED = 64;

    private static final int SHORT_NAME = 5;

    private Spelling() {}

    /** Of several that are as near, the one that has most of the letters. */
    public static String nearest(String written, Collection<String> valid) {
        return Collections.min(
                valid,
                Comparator.<String>comparingInt(name -> slips(written, name))
                        .thenComparingLong(name -> strangeLetters(written, name)));
    }

    static boolean same(String one, String other) {
        return letters(one).equals(letters(other));
    }

    /** Whether it takes one slip of the fingers to get from one to the other, or two in a long name. */
    static boolean isNear(String written, String valid) {
        return slips(written, valid) <= (valid.length() <= SHORT_NAME ? 1 : 2);
    }

    /** A question that ends in a space, or nothing if no valid word is near. */
    static String guess(String written, Collection<String> valid) {
        String nearest = nearest(written, valid);
        return isNear(written, nearest) ? "Did you mean " + nearest + "? " : "";
    }

    private static String letters(String name) {
        return name.replace("-", "").replace("_", "").toLowerCase(Locale.ROOT);
    }

    private static long strangeLetters(String written, String valid) {
        return letters(written).chars().filter(c -> valid.indexOf(c) < 0).count();
    }

    /** Counts letters that are missing, added, changed, or swapped with their neighbour. */
    private static int slips(String written, String valid) {
        String from = letters(written.substring(0, Math.min(written.length(), MAX_COMPARED)));
        String to = letters(valid);
        int[][] cost = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int changed = cost[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(changed, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[from.length()][to.length()];
    }
}
