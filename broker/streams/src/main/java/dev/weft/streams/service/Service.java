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

/** A store at work: it has a {@link Post} for each stream that it should serve, and answers what is asked of all stores. */
public final class Service {
    static final long TICK_NS = TimeUnit.SECONDS.toNanos(1);

    private final Context context;
    private final Catalog catalog;
    private final Gossip gossip;
    private final Twins twins;
    private final Lookups lookups;
    private final Passer passer;
    private final Adding adding;
    private final Map<Long, Post> posts = new HashMap<>();
    private final List<Responder> responders = new ArrayList<>();
    private volatile @Nullable Replication replication;
    private @Nullable Responder asLeader;
    private boolean hasBegun;
    private boolean isStopping;

    public Service(Broker host, Client weft, Store store) throws IOException {
        String broker = host.status().name();
        context = new Context(broker, host, weft, new Loop(), store);
        catalog = new Catalog(store.catalog(), broker, host::onCatalog);
        gossip = new Gossip(context, catalog, posts::keySet, this::onNews);
        twins = new Twins(context, this, catalog, gossip);
        lookups = new Lookups(this, catalog, gossip);
        passer = new Passer(context);
        adding = new Adding(context, this, catalog, gossip);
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
                        posts.values().stream().map(Post::info).toList(),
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
            desks().forEach(Desk::stopAnswering);
            desks().forEach(Desk::tick);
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
            posts.values().forEach(Post::close);
            posts.clear();
            context.loop().stop();
            context.store().close();
            return true;
        });
    }

    Twins twins() {
        return twins;
    }

    /** By this store, or lately by another. */
    boolean isServed(long stream) {
        return posts.containsKey(stream) || gossip.otherServerOf(stream).isPresent();
    }

    /** By this store, or by another that has said so since this time. */
    boolean isServed(long stream, long sinceNs) {
        return posts.containsKey(stream)
                || gossip.otherServerOf(stream, sinceNs).isPresent();
    }

    @Nullable
    Replication replication() {
        return replication;
    }

    /** Null for a stream that is not served here. */
    @Nullable
    Desk deskOf(long stream) {
        return posts.get(stream) instanceof Desk desk ? desk : null;
    }

    Journal journalOf(StreamSpec spec) {
        return spec.replicas() > 1 && replication != null ? replication : this::applyHere;
    }

    /** Opens and closes posts to match the streams that there are and this store's role, and updates the catalog. */
    void reconcile() {
        boolean leads = leads();
        Map<Long, Post> before = new HashMap<>(posts);
        posts.clear();
        Map<Long, StreamSpec> onDisk = new HashMap<>();
        for (StoredStream stream : ownStreams()) {
            onDisk.put(stream.id, stream.spec());
            Post post = stream.spec().replicas() == 1 || leads ? postFor(stream, before.get(stream.id)) : null;
            if (post != null) {
                posts.put(stream.id, post);
            }
        }
        before.values().stream().filter(post -> !posts.containsValue(post)).forEach(Post::close);
        boolean isNews = catalog.update(
                onDisk, id -> posts.containsKey(id) && gossip.otherServerOf(id).isEmpty());
        desks().forEach(twins::check);
        context.loop().runNow(catalog::saveIfChanged);
        if (isNews || !posts.equals(before)) {
            gossip.tell();
        }
        if (leads && !isStopping && asLeader == null) {
            asLeader = context.serve(Adding.TO_LEADER, adding::onPassed);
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

    private @Nullable Post postFor(StoredStream stream, @Nullable Post present) {
        if (replication != null && replication.filling.isBehind(stream)) {
            return present instanceof Standstill
                    ? present
                    : isStopping ? null : new Standstill(context, stream, replication);
        }
        return present instanceof Desk desk && desk.spec.equals(stream.spec())
                ? present
                : isStopping
                        ? null
                        : new Desk(context, stream, journalOf(stream.spec()), passer, () -> troubleOf(stream));
    }

    private Mono<Void> onLoop(Supplier<List<Mono<Void>>> step) {
        return Mono.fromFuture(() -> context.loop().ask(step)).flatMap(Mono::when);
    }

    private List<Mono<Void>> serveStreams(@Nullable ClusterSettings cluster) {
        if (cluster != null) {
            replication = new Replication(context, cluster, this::reconcile);
            responders.add(
                    context.serve(replication.filling.subjectOf(cluster.self()), replication.filling::onRequest));
            responders.add(context.serve(Adding.TO_REPLICAS, adding::onPassed));
        } else if (context.store().streams().stream()
                .anyMatch(stream -> stream.spec().replicas() > 1)) {
            throw new IllegalArgumentException(
                    "it has replicated streams. List the storage brokers with --replica, as before.");
        }
        hasBegun = true;
        tick();
        return desks().stream().map(Desk::active).toList();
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
            case "add" -> adding.onRequest(message, answer);
            case "forget" -> lookups.forget(name, answer);
            case "resolve" -> twins.resolve(name, request.text("keeper"), answer);
            default -> throw new IllegalArgumentException("The operation is unknown. Upgrade the broker.");
        }
    }

    private List<Desk> desks() {
        return posts.values().stream()
                .filter(Desk.class::isInstance)
                .map(Desk.class::cast)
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
        if (desks().stream().allMatch(Desk::isIdle) && passer.isIdle()) {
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
        desks().forEach(Desk::tick);
        gossip.tell();
    }
}
