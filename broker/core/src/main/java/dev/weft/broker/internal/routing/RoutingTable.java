package dev.weft.broker.internal.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.MessageView;
import dev.weft.protocol.SubjectTrie;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All interests, and a cache of the routes that senders have lately used.
 *
 * <p>A route is good while the sum of three counts is what it was: those of changes to everything, to patterns with its first token, and to
 * its sender. So subscriptions that come and go cost the routes of unrelated subjects nothing.
 */
public final class RoutingTable {
    /** Of one client. Each match may keep every message and hold every publisher, and no allowance pays for that. */
    private static final int MAX_MATCHES = 1024;

    private static final int MAX_ROUTES = 16 * 1024;
    private static final int MAX_CACHED_INTERESTS = 1024 * 1024;
    private static final int WAYS = 4;
    private static final int TOKEN_SLOTS = 256;

    /** Once the cache is full, most subjects that miss are not seen again soon, and would only push others out. */
    private static final int MISSES_PER_ADMISSION = 16;

    private final SubjectTrie<Interest> trie = new SubjectTrie<>();
    private final Consumer<byte[]> beforeChange;
    private final long[] tokenVersions = new long[TOKEN_SLOTS];
    private final Route uncached = new Route();
    private final Matcher matcher = new Matcher();
    private long[] keys = new long[16 * WAYS];
    private @Nullable Route[] routes = new Route[keys.length];
    private long version;
    private long misses;
    private long roots;
    private long cachedInterests;
    private boolean hasStaleRoutes;
    private BiConsumer<String, Boolean> onSystemInterest = (pattern, isAdded) -> {};

    private static final class Matcher implements Consumer<Interest> {
        @Nullable
        Endpoint sender;

        @Nullable
        Route route;

        @Override
        public void accept(Interest interest) {
            Route found = Objects.requireNonNull(route);
            if (StreamSubjects.isSameKind(interest.pattern, found.subject, found.subjectLength)
                    && interest.sink.accepts(Objects.requireNonNull(sender), found)) {
                found.add(interest);
            }
        }
    }

    public RoutingTable(Consumer<byte[]> beforeChange) {
        this.beforeChange = beforeChange;
    }

    /** Hears of each interest that is added or removed, if its pattern begins with a dollar sign. */
    public void watchSystemPatterns(BiConsumer<String, Boolean> listener) {
        onSystemInterest = listener;
    }

    public void add(Interest interest) {
        beforeChange.accept(interest.pattern);
        trie.add(interest.pattern, interest);
        onChanged(interest.pattern, true);
    }

    public void remove(Interest interest) {
        beforeChange.accept(interest.pattern);
        trie.remove(interest.pattern, interest);
        onChanged(interest.pattern, false);
    }

    /** Has the routes that match be looked up again. */
    public void invalidate(byte[] pattern) {
        if (beginsWithWildcard(pattern)) {
            version++;
        } else {
            tokenVersions[tokenSlotOf(pattern, pattern.length)]++;
        }
        hasStaleRoutes = true;
    }

    public void invalidate(Endpoint sender) {
        sender.ingress().onRoutesChanged();
        hasStaleRoutes = true;
    }

    public void invalidateAll() {
        version++;
        hasStaleRoutes = true;
    }

    /** Passes on every interest that matches, whoever the sender. */
    public void match(byte[] subject, Consumer<Interest> matches) {
        trie.match(subject, subject.length, matches);
    }

    /** The route is good until the next call. */
    public Route routeOf(Endpoint sender, MessageView message) {
        Ingress from = sender.ingress();
        Route route = from.latest;
        if (route == null || !route.isFor(from, message)) {
            route = find(from, message);
            from.latest = route;
        }
        if (route.version != versionOf(from, route)) {
            lookUp(sender, route);
        }
        return route;
    }

    /** A bit for the first token of each subject that a client or the store has ever sent to. Tokens may share one. */
    public long roots() {
        return roots;
    }

    /** The bits of {@link #roots} that the pattern's subjects may have. */
    public static long rootsOf(byte[] pattern) {
        return beginsWithWildcard(pattern) ? -1 : 1L << tokenSlotOf(pattern, pattern.length);
    }

    /** Lets go of stale routes, which may be all that keeps an ended session in memory. */
    public void tick() {
        for (int i = 0; hasStaleRoutes && i < routes.length; i++) {
            Route route = routes[i];
            if (route != null && (route.sender == null || route.version != versionOf(route.sender, route))) {
                route.clear();
                route.sender = null;
                routes[i] = null;
            }
        }
        uncached.clear();
        hasStaleRoutes = false;
    }

    static int tokenSlotOf(byte[] name, int length) {
        int hash = 0;
        for (int i = 0; i < length && name[i] != Subjects.SEPARATOR; i++) {
            hash = 31 * hash + name[i];
        }
        return hash & (TOKEN_SLOTS - 1);
    }

    private static boolean beginsWithWildcard(byte[] pattern) {
        return pattern[0] == Subjects.ANY_TOKEN || pattern[0] == Subjects.ANY_REST;
    }

    private void onChanged(byte[] pattern, boolean isAdded) {
        invalidate(pattern);
        if (pattern[0] == '$') {
            onSystemInterest.accept(new String(pattern, UTF_8), isAdded);
        }
    }

    private long versionOf(Ingress from, Route route) {
        return version + tokenVersions[route.tokenSlot] + from.version;
    }

    private Route find(Ingress from, MessageView message) {
        long hash = message.subjectHash();
        long key = hash + from.id * 0x9E3779B97F4A7C15L;
        for (int i = bucketOf(key), end = i + WAYS; i < end; i++) {
            Route route = routes[i];
            if (keys[i] == key && route != null && route.isFor(from, message)) {
                return route;
            }
        }
        Route route = admit(key);
        route.assign(from, message, hash);
        roots |= from.isPeer ? 0 : 1L << route.tokenSlot;
        return route;
    }

    private Route admit(long key) {
        int slot = freeSlotFor(key);
        while (slot < 0 && routes.length < MAX_ROUTES) {
            grow();
            slot = freeSlotFor(key);
        }
        if (slot < 0 && ++misses % MISSES_PER_ADMISSION != 0) {
            return uncached;
        }
        slot = slot < 0 ? bucketOf(key) + (int) (misses / MISSES_PER_ADMISSION % WAYS) : slot;
        Route route = Objects.requireNonNullElseGet(routes[slot], Route::new);
        keys[slot] = key;
        routes[slot] = route;
        return route;
    }

    private int bucketOf(long key) {
        return (int) (key >>> 32) & (routes.length - WAYS);
    }

    private int freeSlotFor(long key) {
        for (int i = bucketOf(key), end = i + WAYS; i < end; i++) {
            if (routes[i] == null) {
                return i;
            }
        }
        return -1;
    }

    private void grow() {
        long[] oldKeys = keys;
        @Nullable Route[] oldRoutes = routes;
        keys = new long[2 * oldKeys.length];
        routes = new Route[keys.length];
        for (int i = 0; i < oldKeys.length; i++) {
            if (oldRoutes[i] != null) {
                int slot = freeSlotFor(oldKeys[i]);
                keys[slot] = oldKeys[i];
                routes[slot] = oldRoutes[i];
            }
        }
    }

    private void lookUp(Endpoint sender, Route route) {

        route.clear();
        matcher.sender = sender;
        matcher.route = route;
        trie.match(route.subject, route.subjectLength, matcher);
        matcher.sender = null;
        Set<Sink> served = sender.servedDirectly(route);
        route.servedDirectly = served;
        if (served != null) {
            route.interests.removeIf(interest -> served.contains(interest.sink));
        }
        int matches = route.interests.size() + route.groups.size();
        if (matches > MAX_MATCHES) {
            cutOffMultipliers(route);
        }
        route.version = versionOf(sender.ingress(), route);
        cachedInterests += route.equals(uncached) ? 0 : matches;
        if (cachedInterests > MAX_CACHED_INTERESTS) {
            cachedInterests = 0;
            Arrays.fill(routes, null);
        }
    }

    /** Their subscriptions leave the route at once, since their sessions are cleared up only at the end of the cycle. */
    private static void cutOffMultipliers(Route route) {
        var matches = new LinkedHashMap<Endpoint, Integer>();
        Stream.concat(route.interests.stream(), route.groups.stream())
                .map(interest -> interest.sink.owner())
                .filter(Objects::nonNull)
                .forEach(owner -> matches.merge(owner, 1, Integer::sum));
        matches.values().removeIf(count -> count <= MAX_MATCHES);
        matches.keySet()
                .forEach(client -> client.cutOff("One message matched more than " + MAX_MATCHES
                        + " of the client's subscriptions. Subscribe once, and share the messages in the client."));
        Predicate<Interest> isCutOff =
                interest -> matches.containsKey(interest.sink.owner()) && !interest.sink.isShared();
        route.interests.removeIf(isCutOff);
        route.groups.removeIf(isCutOff);
    }
}
