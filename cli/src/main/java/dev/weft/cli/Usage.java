package dev.weft.cli;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks of arguments that several commands share. Each refuses with exit status 2. */
public final class Usage {
    private Usage() {}

    /** Makes something of the user's arguments, by a method that refuses bad ones with a line fit to show. */
    public static <T> T checked(Supplier<T> maker) {
        try {
            return maker.get();
        } catch (IllegalArgumentException e) {
            throw CommandException.usage(String.valueOf(e.getMessage()));
        }
    }

    public static void notBoth(boolean both, String one, String other) {
        if (both) {
            throw CommandException.usage("Both " + one + " and " + other + " were given. Give one of them.");
        }
    }

    /** The value of {@code --count}, or in its absence one that is never reached. */
    public static long count(@Nullable Long count) {
        if (count != null && count < 1) {
            throw CommandException.usage("--count is " + count + ". Give 1 or more, or leave it out for no limit.");
        }
        return count == null ? Long.MAX_VALUE : count;
    }
}
