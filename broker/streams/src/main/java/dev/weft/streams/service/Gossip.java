package dev.weft.streams.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import dev.weft.client.Message;
import dev.weft.client.Responder;
import dev.weft.client.Subscribe;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.internal.stream.Replies;
import dev.weft.protocol.stream.StreamSubjects;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps the stores' catalogs alike. Each store reports once a second what it serves, what it is about to add, and its catalog's digest.
 * One that hears another digest than its own fetches that catalog. A roll call gets a report from every store that can be reached.
 */
final class Gossip {
    private static final String SUBJECT = StreamSubjects.PREFIX + "catalog";
    private static final long MEMORY_NS = TimeUnit.SECONDS.toNanos(3);
    private static final Duration PATIENCE = Duration.ofMillis(1500);

    /** So many of the largest entries fit a message, beside all of a store's own. */
    private static final int PAGE = 64;

    private final Context context;
    private final Catalog catalog;
    private final Supplier<Set<Long>> served;
    private final Runnable onNews;

    /** New at each start, so that a copy of a directory is told from its original. */
    private final String self = UUID.randomUUID().toString();

    private final List<CatalogEntry> claims = new ArrayList<>();
    private final Map<String, Report> others = new HashMap<>();
    private final Set<String> fetching = new HashSet<>();
    private long reports;

    private record Report(long number, String broker, Set<Long> serves, List<CatalogEntry> claims, long heardNs) {}

    private record Announcement(CatalogEntry entry, boolean isClaim) {}

    Gossip(Context context, Catalog catalog, Supplier<Set<Long>> served, Runnable onNews) {
        this.context = context;
        this.catalog = catalog;
        this.served = served;
        this.onNews = onNews;
    }

    /** A gap means that brokers have met, and their stores should not wait for the next second. */
    Mono<Void> listen() {
        Loop loop = context.loop();
        var news = context.weft().subscribe(SUBJECT, Subscribe.defaults().onGap(gap -> loop.run(this::tell)));
        news.subscribe(message -> loop.run(() -> onTold(Fields.of(message.payload()))), error -> {});
        return news.active().doOnSuccess(active -> loop.run(this::tell));
    }

    /** A store is also asked by its broker's name, which a peer knows before it has heard a report. */
    List<Responder> serve() {
        return Stream.of(subjectOf(self), subjectOf(context.broker()))
                .map(subject -> context.serve(subject, this::onAsked))
                .toList();
    }

    void tell() {
        context.weft().publish(SUBJECT, report().payload()).onErrorComplete().subscribe();
        others.values().removeIf(report -> System.nanoTime() - report.heardNs > MEMORY_NS);
    }

    void claim(CatalogEntry claim) {
        claims.add(claim);
    }

    void withdraw(CatalogEntry claim) {
        claims.remove(claim);
        tell();
    }

    int ownClaims() {
        return claims.size();
    }

    /** The streams that any store is about to add. */
    Stream<CatalogEntry> claims() {
        return Stream.concat(claims.stream(), others.values().stream().flatMap(report -> report.claims.stream()));
    }

    /** The broker of another store that has said lately that it serves this stream. */
    Optional<String> otherServerOf(long stream) {
        return otherServerOf(stream, System.nanoTime() - MEMORY_NS);
    }

    Optional<String> otherServerOf(long stream, long sinceNs) {
        return others.values().stream()
                .filter(report -> report.heardNs - sinceNs >= 0 && report.serves.contains(stream))
                .map(Report::broker)
                .findAny();
    }

    /** Acts on the store's thread, once each store has saved these entries and told all that it knows, or has had its time. */
    void rollCall(List<CatalogEntry> news, Runnable then) {
        var stores = new HashSet<>(others.keySet());
        context.host().status().peers().forEach(peer -> stores.add(peer.name()));
        Flux.fromIterable(stores)
                .flatMap(store -> fetch(store, news, Long.MIN_VALUE))
                .subscribe(null, null, () -> context.loop().run(then::run));
    }

    private Mono<Void> fetch(String store, List<CatalogEntry> news, long fromId) {
        Loop loop = context.loop();
        return Mono.fromFuture(() -> loop.ask(() -> report().put("from", fromId)
                        .putEach("entries", news, CatalogEntry::write)
                        .payload()))
                .flatMap(request -> context.weft().request(subjectOf(store), request, PATIENCE))
                .map(reply -> Fields.of(Replies.checked(reply).payload()))
                .doOnNext(reply -> loop.run(() -> hear(reply)))
                .flatMap(reply -> reply.has("more") ? fetch(store, List.of(), reply.number("more")) : Mono.empty())
                .onErrorComplete();
    }

    private void onAsked(Message message, Loop.Answer answer) {
        Fields request = Fields.of(message.payload());
        hear(request);
        List<CatalogEntry> page =
                request.number("digest") == catalog.digest() ? List.of() : catalog.page(request.number("from"), PAGE);
        Fields reply = report().putEach("entries", page, CatalogEntry::write);
        answer.end((page.size() < PAGE
                        ? reply
                        : reply.put("more", page.get(PAGE - 1).id()))
                .payload());
    }

    private void onTold(Fields report) {
        String store = report.text("store");
        hear(report);
        if (!store.equals(self) && report.number("digest", 0) != catalog.digest() && fetching.add(store)) {
            fetch(store, List.of(), Long.MIN_VALUE)
                    .subscribe(null, null, () -> context.loop().run(() -> fetching.remove(store)));
        }
    }

    private void hear(Fields report) {
        String store = report.text("store");
        if (store.equals(self)) {
            return;
        }
        String broker = report.text("broker");
        Map<Boolean, List<CatalogEntry>> byClaim =
                report.each("streams", in -> new Announcement(CatalogEntry.read(in, broker), in.is("claim"))).stream()
                        .collect(partitioningBy(Announcement::isClaim, mapping(Announcement::entry, toList())));
        var entries = new ArrayList<>(byClaim.getOrDefault(false, List.of()));
        var heard = new Report(
                report.number("number", 0),
                broker,
                entries.stream().map(CatalogEntry::id).collect(toSet()),
                byClaim.getOrDefault(true, List.of()),
                System.nanoTime());
        boolean isStranger = !others.containsKey(store);
        others.merge(store, heard, (before, now) -> now.number < before.number ? before : now);
        if (report.has("entries")) {
            entries.addAll(report.each("entries", in -> CatalogEntry.read(in, broker)));
        }
        boolean isNews = isStranger;
        for (CatalogEntry entry : entries) {
            isNews |= catalog.merge(entry);
        }
        if (isNews) {
            onNews.run();
        }
        if (isStranger) {
            tell();
        }
    }

    private Fields report() {
        List<Announcement> streams = Stream.concat(
                        served.get().stream()
                                .map(catalog::find)
                                .filter(Objects::nonNull)
                                .map(entry -> new Announcement(entry, false)),
                        claims.stream().map(claim -> new Announcement(claim, true)))
                .toList();
        return new Fields()
                .put("store", self)
                .put("number", ++reports)
                .put("broker", context.broker())
                .put("digest", catalog.digest())
                .putEach(
                        "streams",
                        streams,
                        (out, told) -> CatalogEntry.write(out, told.entry).put("claim", told.isClaim));
    }

    private static String subjectOf(String storeOrBroker) {
        return SUBJECT + "." + HexFormat.of().formatHex(storeOrBroker.getBytes(UTF_8));
    }
}
