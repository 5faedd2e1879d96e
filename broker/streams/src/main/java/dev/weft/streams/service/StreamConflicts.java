package dev.weft.streams.service;

import dev.weft.client.Message;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.internal.stream.Replies;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.StreamSubjects;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Streams that were added apart with one name or the same subjects. Either would pass for the whole, so neither can be used until
 * one gives way. They are never merged, which would change the numbers of messages and have consumers repeat them.
 */
final class StreamConflicts {
    /** Followed by a stream's id, since a name does not tell twins apart. Only stores use it. */
    static final String AMEND = StreamSubjects.PREFIX + "amend.";

    private static final System.Logger LOG = System.getLogger(StreamConflicts.class.getName());
    private static final int MAX_NAME_LENGTH = 64;

    private final Context context;
    private final Service service;
    private final Catalog catalog;
    private final Gossip gossip;
    private final Set<Long> givingWay = new HashSet<>();

    StreamConflicts(Context context, Service service, Catalog catalog, Gossip gossip) {
        this.context = context;
        this.service = service;
        this.catalog = catalog;
        this.gossip = gossip;
    }

    /** For people: which twin the stream has, and what to do. */
    Optional<String> troubleOf(long id, StreamSpec spec) {
        CatalogEntry self =
                Objects.requireNonNullElseGet(catalog.find(id), () -> CatalogEntry.of(id, spec, context.broker()));
        return catalog.twinOf(id, spec)
                .map(twin -> describe(self, twin))
                .or(() -> gossip.otherServerOf(id)
                        .filter(other -> spec.replicas() == 1 && service.serverOf(id) != null)
                        .map(other ->
                                "The brokers %s and %s both serve the stream %s, from copies of one --data. Stop one, and back the stream up there on its own."
                                        .formatted(Text.quoted(context.broker()), Text.quoted(other), spec.name())));
    }

    /** Stops or allows the use of a stream. One that was forgotten gives way by itself to what has taken its place. */
    void check(StreamServer server) {
        long id = server.stream.id;
        String trouble = troubleOf(id, server.spec).orElse(null);
        CatalogEntry entry = catalog.find(id);
        if (trouble == null) {
            server.allow();
        } else if (entry != null && entry.isGone()) {
            server.refuse(Loop.notNow("The stream is giving way to another."));
            giveWay(server);
        } else if (server.refuse(new WeftException(Reason.CONFLICT, trouble))) {
            LOG.log(Level.ERROR, trouble);
        }
    }

    /** Changes only streams of this name, which is what the permission is for. An empty keeper leaves the choice open. */
    void resolve(String name, String keeper, Loop.Answer answer) {
        long askedNs = System.nanoTime();
        gossip.rollCall(
                List.of(),
                () -> answer.attempt(() -> {
                    Map<CatalogEntry, StreamSpec> changes = plan(name, keeper);
                    for (CatalogEntry entry : changes.keySet()) {
                        if (!service.isServed(entry.id(), askedNs)) {
                            throw new WeftException(
                                    Reason.CONFLICT,
                                    "The stream " + entry.describe() + " has to give way. " + entry.remedyWhileAway());
                        }
                    }
                    Flux.fromIterable(changes.entrySet())
                            .concatMap(change -> amend(change.getKey().id(), change.getValue()))
                            .subscribe(
                                    null,
                                    error -> answer.fail((WeftException) error),
                                    () -> context.loop()
                                            .run(() -> gossip.rollCall(List.of(), () -> confirm(changes, answer))));
                }));
    }

    private void giveWay(StreamServer server) {
        StreamSpec changed = givenWay(
                server.spec, catalog.all().stream().map(CatalogEntry::spec).toList());
        if (changed.equals(server.spec) || !givingWay.add(server.stream.id)) {
            return;
        }
        server.amend(changed, failure -> {
            givingWay.remove(server.stream.id);
            if (failure == null) {
                LOG.log(
                        Level.WARNING,
                        "The stream %s was forgotten, and another has taken its place. Its messages and consumers are kept as the stream %s."
                                .formatted(server.spec.name(), changed.name()));
            }
        });
    }

    private Map<CatalogEntry, StreamSpec> plan(String name, String keeper) {
        List<CatalogEntry> named = catalog.named(name);
        if (named.isEmpty()) {
            throw CatalogQueries.noStream(name);
        }
        CatalogEntry kept = named.stream()
                .filter(entry -> keeper.isEmpty()
                        || (entry.spec().replicas() == 1 && entry.broker().equals(keeper)))
                .min(Comparator.comparing((CatalogEntry entry) -> entry.spec().replicas() == 1)
                        .thenComparingLong(CatalogEntry::sinceMs))
                .orElseThrow(() -> new WeftException(
                        Reason.NO_STREAM,
                        "The broker %s keeps no stream %s. See 'weft stream list'."
                                .formatted(Text.quoted(keeper), name)));
        List<StreamSpec> standing = catalog.all().stream()
                .map(CatalogEntry::spec)
                .filter(spec -> !spec.name().equals(name))
                .collect(Collectors.toCollection(ArrayList::new));
        Map<CatalogEntry, StreamSpec> changes = new LinkedHashMap<>();
        for (CatalogEntry entry :
                Stream.concat(Stream.of(kept), named.stream()).distinct().toList()) {
            StreamSpec changed = givenWay(entry.spec(), standing);
            standing.add(changed);
            if (!changed.equals(entry.spec())) {
                changes.put(entry, changed);
            }
        }
        return changes;
    }

    /** The answer goes with the server that the change replaces, so the catalog has to tell whether it was made. */
    private Mono<Message> amend(long id, StreamSpec changed) {
        return context.weft()
                .request(AMEND + id, new Fields().putSpec(changed).payload())
                .onErrorComplete()
                .map(Replies::checked);
    }

    private void confirm(Map<CatalogEntry, StreamSpec> changes, Loop.Answer answer) {
        List<StreamSpec> changed = List.copyOf(changes.values());
        if (catalog.all().stream()
                .map(CatalogEntry::spec)
                .collect(Collectors.toSet())
                .containsAll(changed)) {
            List<CatalogEntry> news = changes.keySet().stream()
                    .map(entry -> Objects.requireNonNullElse(catalog.find(entry.id()), entry))
                    .toList();
            gossip.rollCall(
                    news,
                    () -> answer.end(new Fields()
                            .putEach("changed", changed, (out, spec) -> out.put("name", spec.name()))
                            .payload()));
        } else {
            answer.fail(Loop.notNow("A twin has not given way yet."));
        }
    }

    /** Under a name that none of the others has, and without the patterns that overlap theirs. */
    private static StreamSpec givenWay(StreamSpec spec, List<StreamSpec> others) {
        Set<String> taken = others.stream().map(StreamSpec::name).collect(Collectors.toSet());
        String name = spec.name();
        for (int number = 2; taken.contains(name); number++) {
            String ending = "-" + number;
            name = spec.name().substring(0, Math.min(spec.name().length(), MAX_NAME_LENGTH - ending.length())) + ending;
        }
        List<String> subjects = spec.subjects().stream()
                .filter(pattern -> others.stream().noneMatch(other -> other.overlaps(pattern)))
                .toList();
        return new StreamSpec(name, subjects, spec.maxAge(), spec.maxBytes(), spec.replicas(), spec.sync());
    }

    private static String describe(CatalogEntry one, CatalogEntry other) {
        String name = one.spec().name();
        return "The streams %s and %s are twins: they were added apart, with %s. Neither can be used until you run %s, which loses nothing."
                .formatted(
                        one.describe(),
                        other.describe(),
                        name.equals(other.spec().name()) ? "one name" : "some of the same subjects",
                        name.equals(other.spec().name())
                                ? "'weft stream resolve " + name + "'"
                                : "'weft stream resolve' on the one that should give those up");
    }
}
