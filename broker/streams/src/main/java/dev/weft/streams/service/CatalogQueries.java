package dev.weft.streams.service;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Answers from the catalog which streams there are, and forgets those that are gone for good. */
final class CatalogQueries {
    private static final long YOUTH_NS = TimeUnit.SECONDS.toNanos(20);

    private final Service service;
    private final Catalog catalog;
    private final Gossip gossip;
    private final long startNs = System.nanoTime();

    CatalogQueries(Service service, Catalog catalog, Gossip gossip) {
        this.service = service;
        this.catalog = catalog;
        this.gossip = gossip;
    }

    /** The client then asks each stream for its figures, and keeps this answer if it gets none. */
    void onList(Loop.Answer answer) {
        for (CatalogEntry entry : catalog.all()) {
            String trouble =
                    service.conflicts().troubleOf(entry.id(), entry.spec()).orElseGet(entry::remedyWhileAway);
            var info = new StreamInfo(entry.spec(), entry.broker(), 1, 0, 0, 0, List.of(), trouble);
            answer.sink().next(new Fields().putInfo(info).payload());
        }
        answer.sink().complete();
    }

    /** Fails unless the stream that a client has found no responder for exists. */
    void onFind(Message request, Loop.Answer answer) {
        Fields question = Fields.of(request.payload());
        Predicate<StreamSpec> isMeant = meaningOf(question);
        List<StreamSpec> found =
                catalog.all().stream().map(CatalogEntry::spec).filter(isMeant).toList();
        Replication replication = service.replication();
        if (replication != null && !replication.hasCaughtUp()) {
            WeftException full = replication.lackOfRoom("replicated streams have no leader");
            throw full != null && found.stream().anyMatch(spec -> spec.replicas() > 1)
                    ? full
                    : Loop.notNow("This storage broker does not know yet which streams there are.");
        }
        if (found.isEmpty() && gossip.claims().map(CatalogEntry::spec).noneMatch(isMeant)) {
            deny(question, catalog.gone().anyMatch(isMeant));
        }
        answer.end(Payload.of(""));
    }

    /** Of twins, it forgets those that are away. Forgetting a stream again does nothing. */
    void forget(String name, Loop.Answer answer) {
        long askedNs = System.nanoTime();
        gossip.rollCall(
                List.of(),
                () -> answer.attempt(() -> {
                    List<CatalogEntry> named = catalog.named(name);
                    if (named.isEmpty()
                            && catalog.gone().noneMatch(spec -> spec.name().equals(name))) {
                        throw noStream(name);
                    }
                    List<CatalogEntry> gone = named.stream()
                            .filter(entry -> !service.isServed(entry.id(), askedNs))
                            .map(CatalogEntry::gone)
                            .toList();
                    if (gone.isEmpty() && !named.isEmpty()) {
                        throw new WeftException(
                                Reason.CONFLICT,
                                "The stream " + named.get(0).describe()
                                        + " is being served, so it is not forgotten. To drop it with its messages, remove it.");
                    }
                    gone.forEach(catalog::merge);
                    service.reconcile();
                    catalog.saveIfChanged();
                    gossip.rollCall(gone, () -> answer.endWith(null));
                }));
    }

    static WeftException noStream(String name) {
        return new WeftException(
                Reason.NO_STREAM, "There is no stream " + Text.quoted(name) + ". Check the name, or add it.");
    }

    private static Predicate<StreamSpec> meaningOf(Fields question) {
        String field = question.has("copy") ? "copy" : "subject";
        return spec -> question.has("name")
                ? spec.name().equals(question.text("name"))
                : question.has(field) && spec.overlaps(question.text(field));
    }

    /**
     * Never to have heard of a stream must not end the work of a client that used streams before this store started, nor pass for
     * the removal of the stream that a copy of a plain message is meant for.
     */
    private void deny(Fields question, boolean isKnownGone) {
        long ageNs = System.nanoTime() - startNs;
        boolean isElder = ageNs < YOUTH_NS && TimeUnit.MILLISECONDS.toNanos(question.number("since", 0)) > ageNs;
        if (!isKnownGone && (isElder || question.has("copy"))) {
            throw Loop.notNow("This store may not have heard of all streams yet.");
        }
        if (question.has("name")) {
            throw noStream(question.text("name"));
        }
        if (question.has("subject") || question.has("copy")) {
            throw new WeftException(
                    Reason.NO_STREAM,
                    "No stream captures " + Text.quoted(question.text(question.has("copy") ? "copy" : "subject"))
                            + ". Check the subject, or add a stream for it.");
        }
    }
}
