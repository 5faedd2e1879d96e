package dev.weft.broker;

import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What some clients may do. A value that cannot work is refused with an {@link IllegalArgumentException}.
 *
 * @param identities each is {@code cert:NAME}; {@code nats:NAME} for a login of a NATS client; {@code user:NAME} or {@code user:UID} in shared memory; {@code anonymous} on
 *     a network without TLS; or {@code user:*}, {@code cert:*}, {@code nats:*} or {@code *} for those that no other permission names
 * @param publish the subjects of their messages and requests. Replies need no permission
 * @param subscribe the patterns of their subscriptions and responders
 * @param hold whether their slow subscriptions may slow publishers
 * @param inspect whether they may read the broker's report
 * @param streams what they may do with durable streams, besides publishing to them
 * @param disconnect whether they may disconnect other clients. An anonymous client never may
 */
public record Permission(
        List<String> identities,
        Patterns publish,
        Patterns subscribe,
        boolean hold,
        boolean inspect,
        Streams streams,
        boolean disconnect) {
    /** How many identities a permission may have, and how many patterns each of its lists. */
    private static final int MAX_ITEMS = 256;

    private static final int MAX_IDENTITY_LENGTH = 256;

    /** Takes 1 to 256 identities. */
    public Permission {
        identities = List.copyOf(identities);
        if (identities.isEmpty() || identities.size() > MAX_ITEMS) {
            throw new IllegalArgumentException(
                    "A permission has " + identities.size() + " identities. Give it from 1 to " + MAX_ITEMS + ".");
        }
        identities.forEach(Permission::requireIdentity);
    }

    /** With no right to disconnect others. */
    public Permission(
            List<String> identities,
            Patterns publish,
            Patterns subscribe,
            boolean hold,
            boolean inspect,
            Streams streams) {
        this(identities, publish, subscribe, hold, inspect, streams, false);
    }

    /** With no right to any stream. */
    public Permission(List<String> identities, Patterns publish, Patterns subscribe, boolean hold, boolean inspect) {
        this(identities, publish, subscribe, hold, inspect, Streams.NONE);
    }

    static void requireDistinct(List<Permission> permissions) {
        Set<String> seen = new HashSet<>();
        for (Permission permission : permissions) {
            for (String identity : permission.identities) {
                if (!seen.add(identity)) {
                    throw new IllegalArgumentException(
                            Text.quoted(identity) + " is named twice in the permissions. Keep it in one of them.");
                }
            }
        }
    }

    private static void requireAsItLooks(String name) {
        try {
            PastedText.requireExact(name);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(Text.quoted(name) + " is not what it looks like. " + e.getMessage(), e);
        }
    }

    private static void requireIdentity(String identity) {
        requireAsItLooks(identity);
        if (identity.length() > MAX_IDENTITY_LENGTH || !identity.matches("\\*|anonymous|(cert|nats|user):\\S.*")) {
            throw new IllegalArgumentException(Text.quoted(identity)
                    + " is no identity. Write cert:NAME, nats:NAME, user:NAME, user:UID, anonymous or *, in "
                    + MAX_IDENTITY_LENGTH + " characters at most.");
        }
        // The name in a wildcard certificate begins with a star. Any other was meant as a pattern, and would match
        // nobody.
        if (identity.contains("*") && !identity.matches("\\*|(cert|nats|user):\\*|cert:\\*\\.[^*]+")) {
            throw new IllegalArgumentException(Text.quoted(identity)
                    + " has a * within a name, and names are matched exactly. List each, or write cert:* or user:*.");
        }
    }

    /** The subjects that match a pattern of {@code allow} and none of {@code deny}. */
    public record Patterns(List<String> allow, List<String> deny) {
        /** Every subject. */
        public static final Patterns ALL = new Patterns(List.of(">"), List.of());
        /** No subject. */
        public static final Patterns NONE = new Patterns(List.of(), List.of());

        /** Takes up to 256 patterns in each list. */
        public Patterns {
            allow = checked(allow);
            deny = checked(deny);
        }

        private static List<String> checked(List<String> patterns) {
            if (patterns.size() > MAX_ITEMS) {
                throw new IllegalArgumentException(
                        "A permission lists " + patterns.size() + " patterns. List " + MAX_ITEMS + " at most.");
            }
            patterns.forEach(Subjects::requirePattern);
            patterns.forEach(Permission::requireAsItLooks);
            return List.copyOf(patterns);
        }
    }

    /**
     * Names of streams, or {@code *} for all.
     *
     * @param read those whose messages they may have, all of them, and whose consumers they may be
     * @param manage those that they may read, add, purge, remove and restore. A stream that they add may capture any subject
     */
    public record Streams(List<String> read, List<String> manage) {
        /** Every right to every stream. */
        public static final Streams ALL = new Streams(List.of("*"), List.of("*"));
        /** No right to any stream. */
        public static final Streams NONE = new Streams(List.of(), List.of());

        /** Takes up to 256 names in each list. */
        public Streams {
            read = checked(read);
            manage = checked(manage);
        }

        private static List<String> checked(List<String> names) {
            if (names.size() > MAX_ITEMS) {
                throw new IllegalArgumentException(
                        "A permission lists " + names.size() + " streams. List " + MAX_ITEMS + " at most.");
            }
            for (String name : names) {
                if (!name.equals("*") && !StreamSubjects.isName(name)) {
                    throw new IllegalArgumentException(
                            Text.quoted(name) + " is no stream's name. Write one, or * for all.");
                }
            }
            return List.copyOf(names);
        }
    }
}
