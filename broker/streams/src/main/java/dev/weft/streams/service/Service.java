package dev.weft.streams.service;

import dev.weft.broker.Broker;
import dev.weft.client.Message;
import dev.weft.client.Responder;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.Client;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.stream.StreamSpec;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.StoreStatus;
import dev.weft.streams.cluster.ClusterSettings;
import dev.weft.streams.storage.Command;
import dev.weft.streams.storage.Store;
import dev.weft.streams.storage.StoredStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** A store at work: it has a {@link StreamResponder} for each stream that it should serve, and answers what is asked of all stores. */
public final class Service {
    static final long TICK_NS = TimeUnit.SECONDS.toNanos(1);

    private final Context context;
    private final Catalog catalog;
    private final Gossip gossip;
    private final StreamConflicts conflicts;
    private final CatalogQueries lookups;
    private final Republisher republisher;
    private final StreamCreator creator;
    private final Map<Long, StreamResponder> served = new HashMap<>();
    private final List<Responder> responders = new ArrayList<>();
    private volatile @Nullable Replication replication;
    private @Nullable Responder asLeader;
    private boolean hasBegun;
    private boolean isStopping;

    public Service(Broker host, Client weft, Store store) throws IOException {
        String broker = host.status().name();
        context = new Context(broker, host, weft, new Loop(), store);
        catalog = new Catalog(store.catalog(), broker, host::onCatalog);
        gossip = new Gossip(context, catalog, served::keySet, this::onNews);
        conflicts = new StreamConflicts(context, this, catalog, gossip);
        lookups = new CatalogQueries(this, catalog, gossip);
        republisher = new Republisher(context);
        creator = new StreamCreator(context, this, catalog, gossip);
    }

    /** Completes when the streams that are this store's alone are served. The cluster is null unless it is a storage broker. */
    public Mono<Void> start(@Nullable ClusterSettings cluster) {
        // The roll call comes first, so that no stream is served that the others know to have a twin. The questions
        // come last, so
        // that nobody is told that a stream of this store's does not exist.
        return Mono.<Void>create(sink -> context.loop().run(() -> gossip.rollCall(List.of(), sink::success)))
                .then(onLoop(() -> serveStreams(cluster)))
                .then(Mono.defer(gossip::listen))
                .then(onLoop(this::serveQuestions));
    }

    public CompletableFuture<StoreStatus> status() {
        return context.loop()
                .ask(() -> new StoreStatus(
                        served.values().stream().map(StreamResponder::info).toList(),
                        context.store().streams().stream()
                                .mapToLong(StoredStream::bytes)
                                .sum(),
                        context.store().room(),
                        context.store().streams().stream()
                                .mapToLong(StoredStream::damages)
                                .sum(),
                        replication == null ? null : replication.status()));
    }

    /** Takes no more requests. Completes when what has been taken is stored and passed on. */
    public Mono<Void> stopAnswering() {
        var idle = new CompletableFuture<@Nullable Void>();
        context.loop().run(() -> {
            isStopping = true;
            responders.forEach(Disposable::dispose);
            servers().forEach(StreamServer::stopAnswering);
            servers().forEach(StreamServer::tick);
            reconcile();
            completeWhenIdle(idle);
        });
        return Mono.fromFuture(idle);
    }

    public void stopReplicating() {
        if (replication != null) {
            replication.stopLog();
        }
    }

    /** Completes when the files are closed. */
    public CompletableFuture<Boolean> close() {
        return context.loop().ask(() -> {
            served.values().forEach(StreamResponder::close);
            served.clear();
            context.loop().stop();
            context.store().close();
            return true;
        });
    }

    StreamConflicts conflicts() {
        return conflicts;
    }

    /** By this store, or lately by another. */
    boolean isServed(long stream) {
        return served.containsKey(stream) || gossip.otherServerOf(stream).isPresent();
    }

    /** By this store, or by another that has said so since this time. */
    boolean isServed(long stream, long sinceNs) {
        return served.containsKey(stream)
                || gossip.otherServerOf(stream, sinceNs).isPresent();
    }

    @Nullable
    Replication replication() {
        return replication;
    }

    /** Null for a stream that is not served here. */
    @Nullable
    StreamServer serverOf(long stream) {
        return served.get(stream) instanceof StreamServer server ? server : null;
    }

    Journal journalOf(StreamSpec spec) {
        return spec.replicas() > 1 && replication != null ? replication : this::applyHere;
    }

    /** Opens and closes responders to match the streams that there are and this store's role, and updates the catalog. */
    void reconcile() {
        boolean leads = leads();
        Map<Long, StreamResponder> before = new HashMap<>(served);
        served.clear();
        Map<Long, StreamSpec> onDisk = new HashMap<>();
        for (StoredStream stream : ownStreams()) {
            onDisk.put(stream.id, stream.spec());
            StreamResponder responder =
                    stream.spec().replicas() == 1 || leads ? postFor(stream, before.get(stream.id)) : null;
            if (responder != null) {
                served.put(stream.id, responder);
            }
        }
        before.values().stream()
                .filter(responder -> !served.containsValue(responder))
                .forEach(StreamResponder::close);
        boolean isNews = catalog.update(
                onDisk, id -> served.containsKey(id) && gossip.otherServerOf(id).isEmpty());
        servers().forEach(conflicts::check);
        context.loop().runNow(catalog::saveIfChanged);
        if (isNews || !served.equals(before)) {
            gossip.tell();
        }
        if (leads && !isStopping && asLeader == null) {
            asLeader = context.serve(StreamCreator.TO_LEADER, creator::onPassed);
        } else if ((!leads || isStopping) && asLeader != null) {
            asLeader.dispose();
            asLeader = null;
        }
    }

    private void onNews() {
        if (hasBegun) {
            reconcile();
        }
    }

    private boolean leads() {
        return replication != null && replication.isLeading();
    }

    private @Nullable StreamResponder postFor(StoredStream stream, @Nullable StreamResponder present) {
        if (replication != null && replication.backfill.isBehind(stream)) {
            return present instanceof CatchUpResponder
                    ? present
                    : isStopping ? null : new CatchUpResponder(context, stream, replication);
        }
        return present instanceof StreamServer server && server.spec.equals(stream.spec())
                ? present
                : isStopping
                        ? null
                        : new StreamServer(
                                context, stream, journalOf(stream.spec()), republisher, () -> troubleOf(stream));
    }

    private Mono<Void> onLoop(Supplier<List<Mono<Void>>> step) {
        return Mono.fromFuture(() -> context.loop().ask(step)).flatMap(Mono::when);
    }

    private List<Mono<Void>> serveStreams(@Nullable ClusterSettings cluster) {
        if (cluster != null) {
            replication = new Replication(context, cluster, this::reconcile);
            responders.add(
                    context.serve(replication.backfill.subjectOf(cluster.self()), replication.backfill::onRequest));
            responders.add(context.serve(StreamCreator.TO_REPLICAS, creator::onPassed));
        } else if (context.store().streams().stream()
                .anyMatch(stream -> stream.spec().replicas() > 1)) {
            throw new IllegalArgumentException(
                    "it has replicated streams. List the storage brokers with --replica, as before.");
        }
        hasBegun = true;
        tick();
        return servers().stream().map(StreamServer::active).toList();
    }

    private List<Mono<Void>> serveQuestions() {
        responders.addAll(gossip.serve());
        responders.add(context.serve(StreamSubjects.ADD + "*", this::onOrder));
        responders.add(context.serve(StreamSubjects.FIND, lookups::onFind));
        responders.add(context.serve(StreamSubjects.LIST, (request, answer) -> lookups.onList(answer)));
        return responders.stream().map(Responder::active).toList();
    }

    /** What needs the right to manage a stream, and may be asked of any store. */
    private void onOrder(Message message, Loop.Answer answer) {
        Fields request = Fields.of(message.payload());
        String name = message.subject().substring(StreamSubjects.ADD.length());
        switch (request.has("op") ? request.text("op") : "add") {
            case "add" -> creator.onRequest(message, answer);
            case "forget" -> lookups.forget(name, answer);
            case "resolve" -> conflicts.resolve(name, request.text("keeper"), answer);
            default -> throw new IllegalArgumentException("The operation is unknown. Upgrade the broker.");
        }
    }

    private List<StreamServer> servers() {
        return served.values().stream()
                .filter(StreamServer.class::isInstance)
                .map(StreamServer.class::cast)
                .toList();
    }

    private List<StoredStream> ownStreams() {
        return context.store().streams().stream()
                .filter(stream -> stream.spec().replicas() == 1 || replication == null || replication.knows(stream))
                .toList();
    }

    private String troubleOf(StoredStream stream) {
        return stream.spec().replicas() > 1 && replication != null
                ? replication.status().trouble()
                : "";
    }

    private void applyHere(Command command, Consumer<@Nullable WeftException> outcome) {
        context.loop().run(() -> {
            WeftException failure = null;
            try {
                context.store().apply(command);
            } catch (IOException e) {
                failure = Loop.diskFailure(e);
            } catch (RuntimeException e) {
                failure = Loop.unexpected(Reason.STORAGE, e);
            }
            if (command.isCreate() || command.isRemove()) {
                reconcile();
            }
            outcome.accept(failure);
        });
    }

    private void completeWhenIdle(CompletableFuture<@Nullable Void> idle) {
        if (servers().stream().allMatch(StreamServer::isIdle) && republisher.isIdle()) {
            idle.complete(null);
        } else {
            context.loop().after(TICK_NS / 100, () -> completeWhenIdle(idle));
        }
    }

    private void tick() {
        context.loop().after(TICK_NS, this::tick);
        reconcile();
        context.store().tick();
        for (StoredStream stream : context.store().streams()) {
            context.loop().runNow(() -> {
                if (!stream.spec().sync()) {
                    stream.sync();
                }
                stream.retain(System.currentTimeMillis());
            });
        }
        servers().forEach(StreamServer::tick);
        gossip.tell();
    }
}
