package dev.weft.streams.node;

import dev.weft.fabric.Text;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.streams.catalog.Catalog;
import dev.weft.streams.catalog.CatalogEntry;
import dev.weft.streams.catalog.Gossip;
import dev.weft.streams.journal.Journal;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.serve.Shared;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Answers from the catalog which streams there are, and forgets those that are gone for good. */
final class CatalogQueries {
    private static final long YOUTH_NS = TimeUnit.SECONDS.toNanos(20);

    private final StoreNode node;
    private final Shared shared;
    private final Catalog catalog;
    private final Gossip gossip;

    CatalogQueries(StoreNode node, Shared shared, Catalog catalog, Gossip gossip) {
        this.node = node;
        this.shared = shared;
        this.catalog = catalog;
        this.gossip = gossip;
    }

    static Refusal noStream(String name) {
        return new Refusal(Code.NO_STREAM, "There is no stream " + Text.quoted(name) + ". Check the name, or add it.");
    }

    /** The client then asks each stream for its figures, and keeps this answer if it gets none. */
    void onList(Call call) {
        for (CatalogEntry entry : catalog.all()) {
            String trouble =
                    node.conflicts().troubleOf(entry.id(), entry.config()).orElseGet(entry::remedyWhileAway);
            call.prepare(
                            Mesh.encode(new Reply.Facts(
                                    StreamFacts.away(entry.id(), entry.config(), entry.broker(), trouble))),
                            false)
                    .send();
        }
        call.complete();
    }

    /** Fails unless the stream that a client has found no responder for exists. */
    void onFind(Call call) {
        if (!(Mesh.requestOf(call, MeshRequest.class) instanceof MeshRequest.Find find)) {
            throw new ProtocolException("it is for another subject");
        }
        List<CatalogEntry> found = switch (find.by()) {
            case NOTHING -> List.of();
            case NAME -> catalog.named(find.value());
            case SUBJECT, CAPTURED_SUBJECT -> catalog.overlapping(find.value());
        };
        node.requireSound(found);
        Predicate<CatalogEntry> isMeant = entry -> find.by() == MeshRequest.By.NAME
                ? entry.name().equals(find.value())
                : entry.config().overlaps(find.value());
        if (find.by() != MeshRequest.By.NOTHING
                && found.isEmpty()
                && gossip.claims().noneMatch(isMeant)) {
            throw denial(
                    find,
                    catalog.gone().anyMatch(isMeant)
                            || (find.by() != MeshRequest.By.NAME && catalog.hasLetGo(find.value())));
        }
        Mesh.end(call, new Reply.Done(0));
    }

    /** Of twins, it forgets those that are away. Forgetting a stream again does nothing. */
    void forget(String name, Call call) {
        long askedNs = shared.loop.nowNs();
        gossip.rollCall(
                List.of(),
                true,
                () -> Mesh.attempt(call, () -> {
                    List<CatalogEntry> named = catalog.named(name);
                    if (named.isEmpty()
                            && catalog.gone().noneMatch(entry -> entry.name().equals(name))) {
                        throw noStream(name);
                    }
                    List<CatalogEntry> gone = named.stream()
                            .filter(entry -> !gossip.isServed(entry.id(), askedNs))
                            .map(entry -> entry.gone(shared.clock.nowMs()))
                            .toList();
                    if (gone.isEmpty() && !named.isEmpty()) {
                        throw new Refusal(
                                Code.CONFLICT,
                                "The stream " + named.get(0).describe()
                                        + " is being served, so it is not forgotten. To drop it with its messages, remove it.");
                    }
                    gone.forEach(catalog::merge);
                    try {
                        catalog.save();
                    } catch (IOException e) {
                        throw Journal.refusalOf(e);
                    }
                    gossip.rollCall(gone, false, () -> Mesh.end(call, new Reply.Done(0)));
                }));
    }

    /**
     * Never to have heard of a stream must not end the work of a client that used streams before this store started, nor pass for
     * the removal of the stream that a copy of a plain message is meant for.
     */
    private Refusal denial(MeshRequest.Find find, boolean isKnownGone) {
        long ageNs = shared.loop.nowNs();
        boolean isElder = ageNs < YOUTH_NS && TimeUnit.MILLISECONDS.toNanos(find.sinceMs()) > ageNs;
        if (!isKnownGone && (isElder || find.by() == MeshRequest.By.CAPTURED_SUBJECT)) {
            return Refusal.notNow("This store may not have heard of all streams yet.");
        }
        return find.by() == MeshRequest.By.NAME
                ? noStream(find.value())
                : new Refusal(
                        Code.NO_STREAM,
                        "No stream captures " + Text.quoted(find.value())
                                + ". Check the subject, or add a stream for it.");
    }
}
