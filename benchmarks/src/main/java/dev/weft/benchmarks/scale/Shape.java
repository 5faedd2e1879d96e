package dev.weft.benchmarks.scale;

import java.util.Locale;

/** How many subscriptions there are, and how many of them get messages. */
enum Shape {
    ONE,
    MANY,
    IDLE,
    FUNNEL;

    /** For each of many subscriptions. */
    static final int SUBJECTS_EACH = 10;

    int subscriptions(int many) {
        return switch (this) {
            case ONE -> 1;
            case MANY -> many;
            case IDLE, FUNNEL -> many + 1;
        };
    }

    String title(int many) {
        return switch (this) {
            case ONE -> "One subscription, one subject";
            case MANY -> String.format(Locale.ROOT, "%,d subscriptions, %,d subjects", many, many * SUBJECTS_EACH);
            case IDLE -> String.format(Locale.ROOT, "One busy subscription, %,d idle", many);
            case FUNNEL ->
                String.format(Locale.ROOT, "One subscription for %,d subjects, %,d idle", many * SUBJECTS_EACH, many);
        };
    }
}
