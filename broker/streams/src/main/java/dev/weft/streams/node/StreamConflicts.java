package dev.weft.streams.node;

import dev.weft.fabric.Text;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.Records;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.streams.catalog.Catalog;
import dev.weft.streams.catalog.CatalogEntry;
import dev.weft.streams.catalog.Gossip;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.serve.ServedStream;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.StoredStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Streams that were added apart with one name or the same subjects. Either would pass for the whole, so neither can be used until
 * one gives way. They are never merged, which would change the numbers of messages and have consumers repeat them.
 */
final class StreamConflicts {
    private static final System.Logger LOG = System.getLogger(StreamConflicts.class.getName());
    private static final String VERB = "rename";
    private static final int MAX_NAME_LENGTH = 64;
    private static final int TIMEOUT_MS = 10_000;

    private final StoreNode node;
    private final Mesh mesh;
    private final Catalog catalog;
    private final Gossip gossip;

    /** By id, since a name does not tell twins apart. */
    private record Renaming(long id, String name, List<String> subjects) {}

    StreamConflicts(StoreNode node, Mesh mesh, Catalog catalog, Gossip gossip) {
        this.node = node;
        this.mesh = mesh;
        this.catalog = catalog;
        this.gossip = gossip;
    }

    StorePort.Registration serve() {
        return mesh.serve(Mesh.subjectOf(VERB, mesh.broker()), call -> {
            Renaming renaming = Mesh.requestOf(call, Renaming.class);
            StreamResponder responder = node.publicResponderOf(renaming.id);
            if (responder == null) {
                throw Refusal.notNow("The stream has moved.");
            }
            ServedStream served = responder.server().served;
            served.attempt(call, () -> {
                rename(responder, renaming.name, renaming.subjects);
                served.whenCommitted(call, () -> {
                    node.responders().reconcile(responder.journal, renaming.id);
                    Mesh.end(call, new Reply.Done(0));
                });
            });
        });
    }

    /** For people: which twin the stream has, and what to do. */
    Optional<String> troubleOf(long id, StreamConfig config) {
        CatalogEntry self = Objects.requireNonNullElseGet(
                catalog.find(id), () -> new CatalogEntry(id, 0, 0, config, mesh.broker()));
        return catalog.rivalOf(id, config)
                .map(twin -> describe(self, twin))
                .or(() -> gossip.otherServerOf(id, false, 0)
                        .filter(other -> config.replicas() == 1
                                && node.publicResponderOf(id) != null
                                && !other.equals(mesh.broker()))
                        .map(other ->
                                "The brokers %s and %s both serve the stream %s, from copies of one --data. Stop one, and back the stream up there on its own."
                                        .formatted(Text.quoted(mesh.broker()), Text.quoted(other), config.name())));
    }

    /** Stops or allows the use of a stream. One that was forgotten gives way by itself to what has taken its place. */
    void check(StreamResponder responder) {
        StoredStream stream = responder.stream;
        String trouble = troubleOf(stream.id, stream.config()).orElse(null);
        CatalogEntry entry = catalog.find(stream.id);
        if (trouble == null) {
            responder.refuse(null);
        } else if (entry != null && entry.isGone()) {
            responder.refuse(Refusal.notNow("The stream is giving way to another."));
            giveWay(responder);
        } else if (responder.refuse(new Refusal(Code.CONFLICT, trouble))) {
            LOG.log(Level.ERROR, trouble);
        }
    }

    /** Changes only streams of this name, which is what the permission is for. An empty keeper leaves the choice open. */
    void resolve(String name, String keeper, Call call) {
        long askedNs = mesh.loop().nowNs();
        gossip.rollCall(
                List.of(),
                true,
                () -> Mesh.attempt(call, () -> {
                    Map<CatalogEntry, StreamConfig> changes = plan(name, keeper);
                    for (CatalogEntry entry : changes.keySet()) {
                        if (!gossip.isServed(entry.id(), askedNs)) {
                            throw new Refusal(
                                    Code.CONFLICT,
                                    "The stream " + entry.describe() + " has to give way. " + entry.remedyWhileAway());
                        }
                    }
                    change(
                            changes.entrySet().iterator(),
                            () -> gossip.rollCall(List.of(), false, () -> confirm(changes, call)));
                }));
    }

    private void giveWay(StreamResponder responder) {
        StreamConfig was = responder.stream.config();
        StreamConfig changed =
                givenWay(was, catalog.all().stream().map(CatalogEntry::config).toList());
        if (!changed.equals(was)) {
            responder.server().served.run(() -> rename(responder, changed.name(), changed.subjects()));
            LOG.log(
                    Level.WARNING,
                    "The stream %s was forgotten, and another has taken its place. Its messages and consumers are kept as the stream %s."
                            .formatted(was.name(), changed.name()));
        }
    }

    private static void rename(StreamResponder responder, String name, List<String> subjects) throws IOException {
        StoredStream stream = responder.stream;
        responder.journal.apply(
                new Command.Configure(stream.settings().with(stream.config().renamed(name, subjects))), true);
    }

    private Map<CatalogEntry, StreamConfig> plan(String name, String keeper) {
        List<CatalogEntry> named = catalog.named(name);
        if (named.isEmpty()) {
            throw CatalogQueries.noStream(name);
        }
        CatalogEntry kept = named.stream()
                .filter(entry -> keeper.isEmpty()
                        || (entry.config().replicas() == 1 && entry.broker().equals(keeper)))
                .min(Comparator.comparing((CatalogEntry entry) -> entry.config().replicas() == 1)
                        .thenComparingLong(CatalogEntry::sinceMs))
                .orElseThrow(() -> new Refusal(
                        Code.NO_STREAM,
                        "The broker %s keeps no stream %s. See 'weft stream list'."
                                .formatted(Text.quoted(keeper), name)));
        List<StreamConfig> standing = catalog.all().stream()
                .map(CatalogEntry::config)
                .filter(config -> !config.name().equals(name))
                .collect(Collectors.toCollection(ArrayList::new));
        Map<CatalogEntry, StreamConfig> changes = new LinkedHashMap<>();
        for (CatalogEntry entry :
                Stream.concat(Stream.of(kept), named.stream()).distinct().toList()) {
            StreamConfig changed = givenWay(entry.config(), standing);
            standing.add(changed);
            if (!changed.equals(entry.config())) {
                changes.put(entry, changed);
            }
        }
        return changes;
    }

    /** The catalog tells afterwards whether each was made. */
    private void change(Iterator<Map.Entry<CatalogEntry, StreamConfig>> rest, Runnable then) {
        if (!rest.hasNext()) {
            then.run();
            return;
        }
        Map.Entry<CatalogEntry, StreamConfig> next = rest.next();
        long id = next.getKey().id();
        String server = node.publicResponderOf(id) != null
                ? mesh.broker()
                : gossip.otherServerOf(id, next.getValue().replicas() > 1, 0).orElse(mesh.broker());
        mesh.ask(
                Mesh.subjectOf(VERB, server),
                Records.encode(
                        Renaming.class,
                        new Renaming(id, next.getValue().name(), next.getValue().subjects())),
                TIMEOUT_MS,
                answer -> change(rest, then));
    }

    private void confirm(Map<CatalogEntry, StreamConfig> changes, Call call) {
        List<CatalogEntry> news = changes.keySet().stream()
                .map(entry -> Objects.requireNonNullElse(catalog.find(entry.id()), entry))
                .toList();
        if (news.stream().map(CatalogEntry::config).toList().equals(List.copyOf(changes.values()))) {
            gossip.rollCall(
                    news,
                    false,
                    () -> mesh.whenKnown(() -> Mesh.end(
                            call,
                            new Reply.Names(
                                    news.stream().map(CatalogEntry::name).toList()))));
        } else {
            Mesh.refuse(call, Refusal.notNow("The conflicting stream has not given way yet."));
        }
    }

    /** Under a name that none of the others has, and without the patterns that overlap theirs. */
    private static StreamConfig givenWay(StreamConfig config, List<StreamConfig> others) {
        Set<String> taken = others.stream().map(StreamConfig::name).collect(Collectors.toSet());
        String name = config.name();
        for (int number = 2; taken.contains(name); number++) {
            String ending = "-" + number;
            name = config.name().substring(0, Math.min(config.name().length(), MAX_NAME_LENGTH - ending.length()))
                    + ending;
        }
        return config.renamed(
                name,
                config.subjects().stream()
                        .filter(pattern -> others.stream().noneMatch(other -> other.overlaps(pattern)))
                        .toList());
    }

    private static String describe(CatalogEntry one, CatalogEntry other) {
        boolean shareName = one.name().equals(other.name());
        return "The streams %s and %s conflict: they were added while their brokers were out of touch, with %s. Neither can be used until you run %s, which loses nothing."
                .formatted(
                        one.describe(),
                        other.describe(),
                        shareName ? "one name" : "some of the same subjects",
                        shareName
                                ? "'weft stream resolve " + one.name() + "'"
                                : "'weft stream resolve' on the one that should give those up");
    }
}
