package dev.weft.streams.catalog;

import dev.weft.protocol.store.Call;
import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.loop.Mesh;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the stores' catalogs alike. Each store reports once a second what it is about to add, and digests of its catalog and of what it serves.
 * One that hears a digest that it does not know fetches what has changed. A roll call gets a report from every store that can be reached.
 */
public final class Gossip {
    private static final String VERB = "catalog";
    private static final String SUBJECT = StreamSubjects.PREFIX + VERB;
    private static final long MEMORY_NS = TimeUnit.SECONDS.toNanos(3);
    private static final long TELLING_NS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int PATIENCE_MS = 1500;

    /** So many of the largest entries fit a message, beside the ids of all that a store serves. */
    private static final int PAGE = 64;

    /** Catalogs that differ are compared whole so often, since one may have let go of a removal that the other never heard of. */
    private static final int TICKS_BETWEEN_WHOLES = 30;

    private final Mesh mesh;
    private final Catalog catalog;
    private final int storageBrokers;
    private final Runnable onNews;
    private final LongConsumer onServersChanged;
    private final Loop.Timer telling;

    /** New at each start, so that a copy of a directory is told from its original. */
    private final String self;

    private final List<CatalogEntry> claims = new ArrayList<>();
    private final Map<String, Other> others = new LinkedHashMap<>();

    /** The ids of what it serves, which are odd, less one for a replicated stream. */
    private final LongHashSet served = new LongHashSet();

    private long servedDigest;
    private long reports;
    private long ticks;

    /** @param storageBrokers how many there are, if it is one of them */
    private record Report(
            String store,
            String broker,
            long number,
            long digest,
            long servedDigest,
            List<CatalogEntry> claims,
            int storageBrokers) {}

    /** The asker has had the changes of that store's catalog up to this one. Any other store gives all. */
    private record Question(Report report, List<CatalogEntry> news, String store, long change, boolean wantsServed) {}

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Response(Report report, List<CatalogEntry> page, long change, long[] served) {}

    private static final class Other {
        Report report;
        long heardNs;
        LongHashSet served = new LongHashSet();
        long servedDigest;
        boolean isFetching;

        /** The last of its catalog's changes that has been fetched. */
        long change;

        Other(Report report) {
            this.report = report;
        }
    }

    /** The first listener hears when the catalog has changed, and the second of each stream that another store has begun or ceased to serve. */
    public Gossip(
            Mesh mesh,
            Catalog catalog,
            long incarnation,
            int storageBrokers,
            Runnable onNews,
            LongConsumer onServersChanged) {
        this.mesh = mesh;
        this.catalog = catalog;
        this.storageBrokers = storageBrokers;
        this.onNews = onNews;
        this.onServersChanged = onServersChanged;
        self = Long.toHexString(incarnation);
        telling = mesh.loop().timer(this::tell);
    }

    /** A store is also asked by its broker's name, which a peer knows before it has heard a report. */
    public List<StorePort.Registration> serve() {
        mesh.port().onPeerMet(() -> mesh.loop().execute(this::tell));
        mesh.whenKnown(this::tell);
        return List.of(
                mesh.port()
                        .listen(
                                SUBJECT,
                                message -> mesh.loop()
                                        .execute(() ->
                                                onTold(Records.read(new ByteReader(message.payload()), Report.class)))),
                mesh.serve(Mesh.subjectOf(VERB, self), this::onAsked),
                mesh.serve(Mesh.subjectOf(VERB, mesh.broker()), this::onAsked));
    }

    public void tick() {
        ticks++;
        for (Other other : List.copyOf(others.values())) {
            if (mesh.loop().nowNs() - other.heardNs > MEMORY_NS) {
                others.remove(other.report.store);
                setServed(other, new long[0]);
            } else if (ticks % TICKS_BETWEEN_WHOLES == 0 && other.report.digest != catalog.digest()) {
                other.change = 0;
            }
        }
        tell();
    }

    public void tellSoon() {
        telling.setIn(TELLING_NS);
    }

    public void setServed(long stream, boolean isReplicated, boolean isServed) {
        long mark = markOf(stream, isReplicated);
        if (isServed ? served.add(mark) : served.remove(mark)) {
            servedDigest ^= mark * mark * 0x9E3779B97F4A7C15L + mark;
            tellSoon();
        }
    }

    public void claim(CatalogEntry claim) {
        claims.add(claim);
    }

    public void withdraw(CatalogEntry claim) {
        claims.remove(claim);
        tellSoon();
    }

    public int ownClaims() {
        return claims.size();
    }

    /** The streams that any store is about to add or change. */
    public Stream<CatalogEntry> claims() {
        return Stream.concat(claims.stream(), others.values().stream().flatMap(other -> other.report.claims.stream()));
    }

    /** Zero if none has been heard of lately. */
    public int storageBrokers() {
        return others.values().stream()
                .mapToInt(other -> other.report.storageBrokers)
                .reduce(storageBrokers, Math::max);
    }

    /** By this store, or by another that has been heard since this time. */
    public boolean isServed(long stream, long sinceNs) {
        return Stream.of(true, false)
                .anyMatch(isReplicated -> served.contains(markOf(stream, isReplicated))
                        || otherServerOf(stream, isReplicated, sinceNs).isPresent());
    }

    /** The broker of another store that serves the stream like this. */
    public Optional<String> otherServerOf(long stream, boolean isReplicated, long sinceNs) {
        return others.values().stream()
                .filter(other -> other.heardNs >= sinceNs && other.served.contains(markOf(stream, isReplicated)))
                .map(other -> other.report.broker)
                .findAny();
    }

    /** Acts once each store has saved these entries and told all that it knows, or has had its time. */
    public void rollCall(List<CatalogEntry> news, boolean wantsServed, Runnable then) {
        var stores = new TreeSet<>(others.keySet());
        stores.addAll(mesh.port().peerNames());
        int[] open = {stores.size() + 1};
        Runnable onDone = () -> {
            if (--open[0] == 0) {
                then.run();
            }
        };
        stores.forEach(store -> fetch(store, news, wantsServed, onDone));
        mesh.loop().soon(onDone);
    }

    private void tell() {
        telling.cancel();
        mesh.port().broadcast(SUBJECT, Records.encode(Report.class, report()));
    }

    /** The store is named by its id, or by its broker. */
    private void fetch(String store, List<CatalogEntry> news, boolean wantsServed, Runnable then) {
        Other known = others.values().stream()
                .filter(other -> other.report.store.equals(store) || other.report.broker.equals(store))
                .max(Comparator.comparingLong(other -> other.heardNs))
                .orElse(null);
        var question = new Question(
                report(), news, known == null ? "" : known.report.store, known == null ? 0 : known.change, wantsServed);
        mesh.ask(Mesh.subjectOf(VERB, store), Records.encode(Question.class, question), PATIENCE_MS, answer -> {
            Response response = answer.as(Response.class);
            Other other = response == null ? null : hear(response.report, response.page);
            if (response != null
                    && other != null
                    && wantsServed
                    && other.servedDigest != response.report.servedDigest
                    && other.report.number == response.report.number) {
                other.servedDigest = response.report.servedDigest;
                setServed(other, response.served);
            }
            if (response != null && other != null) {
                other.change = Math.max(other.change, response.change);
            }
            if (response != null && other != null && response.page.size() == PAGE) {
                fetch(response.report.store, List.of(), false, then);
            } else {
                then.run();
            }
        });
    }

    private void setServed(Other other, long[] marks) {
        LongHashSet before = other.served;
        other.served = new LongHashSet(2 * marks.length);
        for (long mark : marks) {
            other.served.add(mark);
            if (!before.remove(mark)) {
                onServersChanged.accept(mark | 1);
            }
        }
        before.forEachLong(mark -> onServersChanged.accept(mark | 1));
    }

    private void onAsked(Call call) {
        Question question = Mesh.requestOf(call, Question.class);
        hear(question.report, question.news);
        long after = question.report.digest == catalog.digest()
                ? catalog.changes()
                : question.store.equals(self) ? question.change : 0;
        NavigableMap<Long, CatalogEntry> page = catalog.changedAfter(after, PAGE);
        long[] marks =
                question.wantsServed ? served.stream().mapToLong(mark -> mark).toArray() : new long[0];
        var response = new Response(
                report(), List.copyOf(page.values()), page.size() == PAGE ? page.lastKey() : catalog.changes(), marks);
        call.prepare(Slice.of(Records.encode(Response.class, response)), true).send();
    }

    private void onTold(Report report) {
        Other other = hear(report, List.of());
        if (other != null
                && !other.isFetching
                && (report.digest != catalog.digest() || report.servedDigest != other.servedDigest)) {
            other.isFetching = true;
            fetch(report.store, List.of(), true, () -> other.isFetching = false);
        }
    }

    /** Returns null for its own report. */
    private @Nullable Other hear(Report report, List<CatalogEntry> entries) {
        if (report.store.equals(self)) {
            return null;
        }
        boolean isStranger = !others.containsKey(report.store);
        Other other = others.computeIfAbsent(report.store, store -> new Other(report));
        other.report = report.number < other.report.number ? other.report : report;
        other.heardNs = mesh.loop().nowNs();
        boolean isNews = false;
        for (CatalogEntry entry : entries) {
            isNews |= catalog.merge(entry);
        }
        if (isNews) {
            onNews.run();
        }
        if (isStranger) {
            tell();
        }
        return other;
    }

    private Report report() {
        return new Report(
                self, mesh.broker(), ++reports, catalog.digest(), servedDigest, List.copyOf(claims), storageBrokers);
    }

    private static long markOf(long stream, boolean isReplicated) {
        return isReplicated ? stream ^ 1 : stream;
    }
}
