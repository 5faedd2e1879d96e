package dev.weft.streams.service;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.Responder;
import dev.weft.client.internal.Client;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.StoreStatus;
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
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** A store at work: it has a {@link Desk} for each stream that it should serve, and answers what is asked of all stores. */
public final class Service {
    static final long TICK_NS = TimeUnit.SECONDS.toNanos(1);

    private final Context context;
    private final Catalog catalog;
    private final Passer passer;
    private final Adding adding;
    private final Map<Long, Desk> desks = new HashMap<>();
    private final List<Responder> responders = new ArrayList<>();
    private @Nullable Replication replication;
    private boolean isStopping;

    /** The store's name tells it from the mesh's others, and stays the same across restarts. */
    public Service(String broker, String storeName, Client weft, Store store) {
        context = new Context(broker, weft, new Loop(), store);
        catalog = new Catalog(context, storeName, () -> ownStreams().stream()
                .map(stream -> new Catalog.Entry(stream.id, stream.spec(), broker))
                .toList());
        passer = new Passer(context);
        adding = new Adding(context, this);
    }

    /** Comes before {@link #start}, on a storage broker. */
    public Replication replicate(int self, int members) {
        replication = new Replication(context, self, members, this::reconcile);
        return replication;
    }

    /** Completes when the streams that are this store's alone are served. */
    public Mono<Void> start() {
        Mono<Void> streams = Mono.fromFuture(context.loop().ask(() -> {
                    tick();
                    return desks.values().stream().map(Desk::active).toList();
                }))
                .flatMap(Mono::when);
        // Last, so that nobody is told that a stream of this store's does not exist.
        return streams.then(catalog.start()).then(Mono.defer(() -> {
            serve(StreamSubjects.ADD + "*", adding::onRequest);
            serve(StreamSubjects.LIST, (request, answer) -> {
                allStreams().forEach(entry -> answer.sink().next(new Fields().putInfo(entry.unreached()).payload()));
                answer.sink().complete();
            });
            serve(StreamSubjects.FIND, this::onFind);
            return Mono.when(responders.stream().map(Responder::active).toList());
        }));
    }

    public CompletableFuture<StoreStatus> status() {
        return context.loop().ask(() -> new StoreStatus(
                desks.values().stream().map(Desk::info).toList(),
                context.store().streams().stream().mapToLong(StoredStream::bytes).sum(),
                context.store().room(),
                context.store().streams().stream().mapToLong(StoredStream::damages).sum(),
                replication == null ? null : replication.status()));
    }

    /** Takes no more requests. Completes when what has been taken is stored and passed on. */
    public Mono<Void> stopAnswering() {
        var idle = new CompletableFuture<@Nullable Void>();
        context.loop().run(() -> {
            isStopping = true;
            responders.forEach(Disposable::dispose);
            desks.values().forEach(Desk::stopAnswering);
            desks.values().forEach(Desk::tick);
            if (replication != null) {
                replication.stopAnswering();
            }
            completeWhenIdle(idle);
        });
        return Mono.fromFuture(idle);
    }

    /** Completes when the files are closed. */
    public CompletableFuture<Boolean> close() {
        return context.loop().ask(() -> {
            desks.values().forEach(Desk::close);
            desks.clear();
            context.loop().stop();
            context.store().close();
            return true;
        });
    }

    List<Catalog.Entry> allStreams() {
        return catalog.all(replication != null && replication.isLeading());
    }

    @Nullable
    Replication replication() {
        return replication;
    }

    /** Null for a stream that is not served here. */
    @Nullable
    Desk deskOf(long stream) {
        return desks.get(stream);
    }

    Journal journalOf(StreamSpec spec) {
        return spec.replicas() > 1 && replication != null ? replication::submit : this::applyHere;
    }

    /** Opens and closes desks to match the streams that there are, and this store's role. */
    void reconcile() {
        Map<Long, StoredStream> served = new HashMap<>();
        for (StoredStream stream : ownStreams()) {
            if (stream.spec().replicas() == 1 || (replication != null && replication.serves(stream))) {
                served.put(stream.id, stream);
            }
        }
        if (served.keySet().equals(desks.keySet())) {
            return;
        }
        desks.values().stream().filter(desk -> !served.containsKey(desk.stream.id)).forEach(Desk::close);
        desks.keySet().retainAll(served.keySet());
        for (StoredStream stream : served.values()) {
            if (!isStopping) {
                desks.computeIfAbsent(stream.id, id -> new Desk(context, stream, journalOf(stream.spec()), passer, () -> troubleOf(stream)));
            }
        }
        catalog.tell();
    }

    private List<StoredStream> ownStreams() {
        return context.store().streams().stream()
                .filter(stream -> stream.spec().replicas() == 1 || replication == null || replication.knows(stream))
                .toList();
    }

    private String troubleOf(StoredStream stream) {
        return Catalog.rivalOf(stream.spec(), stream.id, allStreams())
                .map(rival -> "The stream %s on the broker %s has its name or some of its subjects, since they were added apart. Remove one."
                        .formatted(rival.spec().name(), Text.quoted(rival.broker())))
                .orElseGet(() -> stream.spec().replicas() > 1 && replication != null ? replication.trouble() : "");
    }

    private void applyHere(Command command, Consumer<@Nullable WeftException> outcome) {
        context.loop().run(() -> {
            WeftException failure = null;
            try {
                context.store().apply(command);
            } catch (IOException e) {
                failure = Loop.diskFailure(e);
            } catch (RuntimeException e) {
                failure = new WeftException(Reason.STORAGE, "The store failed: " + e + ". Restart the broker.", e);
            }
            outcome.accept(failure);
            if (!command.isAppend()) {
                reconcile();
            }
        });
    }

    private void onFind(Message request, Loop.Answer answer) {
        if (replication != null && !replication.hasCaughtUp()) {
            throw Loop.notNow("This storage broker does not know yet which streams there are.");
        }
        Catalog.requireExisting(Fields.of(request.payload()), allStreams());
        answer.end(Payload.of(""));
    }

    private void serve(String pattern, java.util.function.BiConsumer<Message, Loop.Answer> handler) {
        responders.add(context.weft().serve(pattern, request -> context.loop().answer(answer -> handler.accept(request, answer))));
    }

    private void completeWhenIdle(CompletableFuture<@Nullable Void> idle) {
        if (desks.values().stream().allMatch(Desk::isIdle) && passer.whenIdle().isDone()) {
            idle.complete(null);
        } else {
            var unused = context.loop().after(TICK_NS / 100, () -> completeWhenIdle(idle));
        }
    }

    private void tick() {
        var unused = context.loop().after(TICK_NS, this::tick);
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
        desks.values().forEach(Desk::tick);
        catalog.tell();
    }
}
