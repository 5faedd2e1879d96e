package dev.weft.streams.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.store.Call;
import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.StoreStatus;
import dev.weft.streams.catalog.Catalog;
import dev.weft.streams.catalog.CatalogEntry;
import dev.weft.streams.catalog.Gossip;
import dev.weft.streams.cluster.ClusterSettings;
import dev.weft.streams.cluster.Replica;
import dev.weft.streams.cluster.ReplicatedLog;
import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.IoTask;
import dev.weft.streams.disk.SafeFile;
import dev.weft.streams.format1.Migration;
import dev.weft.streams.journal.Healer;
import dev.weft.streams.journal.Journal;
import dev.weft.streams.journal.LocalJournal;
import dev.weft.streams.journal.ReplicatedJournal;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.log.SequenceSet;
import dev.weft.streams.log.StoredMessage;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.serve.Republisher;
import dev.weft.streams.serve.Shared;
import dev.weft.streams.state.Settings;
import dev.weft.streams.state.Storage;
import dev.weft.streams.state.StoredStream;
import dev.weft.streams.state.StreamContent;
import dev.weft.streams.state.StreamTable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A whole store as one duty cycle. It has no thread, no clock and no disk of its own, so a simulation can drive it. */
public final class StoreNode {
    private static final System.Logger LOG = System.getLogger(StoreNode.class.getName());
    private static final long TICK_NS = TimeUnit.SECONDS.toNanos(1);

    private final Path data;
    private final Storage storage;
    private final Mesh mesh;
    private final Loop loop;
    private final Shared shared;
    private final Catalog catalog;
    private final Gossip gossip;
    private final Responders responders;
    private final StreamConflicts conflicts;
    private final StreamCreator creator;
    private final CatalogQueries queries;
    private final Arrivals arrivals;
    private final LocalJournal local;
    private final Listener listener = new Listener();
    private final List<StorePort.Registration> registrations = new ArrayList<>();
    private final List<StorePort.Registration> asLeader = new ArrayList<>();
    private final Loop.Timer ticker;
    private final Loop.Timer saver;
    private final @Nullable Membership membership;
    private @Nullable ReplicatedJournal replicated;
    private @Nullable Healer healer;
    private boolean isStopping;
    private String saveFailure = "";

    /** What makes it a storage broker. */
    public record Membership(ClusterSettings cluster, Function<Replica, ReplicatedLog> log) {}

    private final class Listener implements Journal.Listener, StreamResponder.Host {
        @Override
        public void onStreamChanged(Journal journal, long id) {
            responders.onChanged(journal, id);
            StoredStream stream = journal.find(id);
            if (healer != null && stream != null && journal.equals(replicated)) {
                healer.notice(stream);
            }
        }

        @Override
        public void onGone(long id) {
            CatalogEntry entry = catalog.find(id);
            if (entry != null && !entry.isGone()) {
                catalog.merge(entry.gone(shared.clock.nowMs()));
                save(catalog::saveIfSmall);
            }
        }

        @Override
        public void onAllChanged(Journal journal) {
            responders.reconcileAll(journal);
            if (healer != null && journal.equals(replicated)) {
                healer.tick();
                serveAsLeader(journal);
            }
        }

        @Override
        public void edit(StreamResponder responder, ManageRequest.Edit edit, Call call) {
            creator.edit(responder, edit, call);
        }

        @Override
        public String troubleOf(Journal journal, StoredStream stream) {
            return healer == null || stream.holdings.wanted.isEmpty() ? journal.trouble() : healer.troubleOf(stream);
        }

        @Override
        public long createdMs(long streamId) {
            CatalogEntry entry = catalog.find(streamId);
            return entry == null ? 0 : entry.sinceMs();
        }
    }

    /** Converts what an earlier release has left, and repairs what a crash has. The directory must exist, and be this store's alone. */
    @SuppressWarnings("this-escape") // its parts only keep it for later
    public StoreNode(Path data, Storage storage, Mesh mesh, RandomGenerator random, @Nullable Membership membership)
            throws IOException {
        this.data = data;
        this.storage = storage;
        this.mesh = mesh;
        this.membership = membership;
        loop = mesh.loop();
        Disk disk = storage.disk();
        for (String name : List.of("streams", "replicated", "journal")) {
            if (!disk.exists(data.resolve(name))) {
                disk.createDirectory(data.resolve(name));
            }
        }
        disk.sync(data);
        Migration.run(data, data.resolve("streams"), data.resolve("replicated"), storage);
        if (membership == null && !disk.list(data.resolve("replicated")).isEmpty()) {
            throw new IllegalArgumentException(
                    "it has replicated streams. List the storage brokers with --replica, as before.");
        }
        shared = new Shared(mesh, storage, random, new Republisher(mesh, this::readForSubscribers));
        ticker = loop.timer(this::tick);
        catalog = new Catalog(new SafeFile(data.resolve("catalog"), disk), mesh.port(), this::onTouched);
        saver = loop.timer(() -> save(catalog::saveIfSmall));
        gossip = new Gossip(
                mesh,
                catalog,
                random.nextLong(),
                membership == null ? 0 : membership.cluster.members().size(),
                () -> save(catalog::saveIfSmall),
                this::recheck);
        conflicts = new StreamConflicts(this, mesh, catalog, gossip);
        responders = new Responders(shared, catalog, gossip, listener, conflicts::check);
        creator = new StreamCreator(this, shared, catalog, gossip);
        queries = new CatalogQueries(this, shared, catalog, gossip);
        arrivals = new Arrivals(responders, shared);
        local = new LocalJournal(
                data.resolve("streams"), data.resolve("journal"), loop, storage, listener, memtableBytes());
        local.open();
    }

    /**
     * Acts when the streams that are this store's alone are served. The roll call comes first, so that no stream is served that the others know
     * to have a twin. The questions come last, so that nobody is told that a stream of this store's does not exist.
     */
    public void start(Consumer<@Nullable Exception> outcome) {
        gossip.rollCall(List.of(), true, () -> {
            try {
                responders.setOpen(true);
                responders.reconcileAll(local);
                if (membership != null) {
                    join(membership);
                }
                catalog.announce();
                serveQuestions();
                tick();
                mesh.whenKnown(() -> outcome.accept(null));
            } catch (IOException | RuntimeException e) {
                outcome.accept(e);
            }
        });
    }

    public StoreStatus status() {
        var streams = new ArrayList<StreamFacts>();
        for (StreamResponder each : List.copyOf(responders.all())) {
            if (each.isPublic()) {
                each.server().served.run(() -> streams.add(each.factsNow()));
            }
        }
        List<StreamContent> all = journals().stream()
                .flatMap(journal -> journal.streams().stream())
                .map(stream -> stream.content)
                .toList();
        StreamTable table = local.table();
        return new StoreStatus(
                streams,
                all.stream().mapToLong(content -> content.log.liveBytes()).sum(),
                table == null ? 0 : table.room(),
                local.damages() + all.stream().mapToLong(StreamContent::damages).sum(),
                replicaStatus());
    }

    /** Takes no more requests, while it goes on storing and passing on what it has taken. */
    public void stopAnswering() {
        isStopping = true;
        responders.setOpen(false);
        registrations.forEach(StorePort.Registration::cancel);
        asLeader.forEach(StorePort.Registration::cancel);
        responders.all().forEach(StreamResponder::stopAnswering);
    }

    public boolean isIdle() {
        return journals().stream().allMatch(Journal::isIdle) && shared.republisher.isIdle();
    }

    /** Null unless it is a storage broker. It is to be closed first, on another thread. */
    public @Nullable ReplicatedLog log() {
        return replicated == null ? null : replicated.log();
    }

    public void close() {
        stopAnswering();
        ticker.cancel();
        responders.all().forEach(each -> gossip.setServed(each.stream.id, each.journal.equals(replicated), false));
        responders.closeAll();
        shared.republisher.close();
        if (replicated != null) {
            replicated.close();
        }
        local.close();
        save(catalog::save);
        gossip.tick();
    }

    Responders responders() {
        return responders;
    }

    StreamConflicts conflicts() {
        return conflicts;
    }

    /** Null for replicas, unless it is a storage broker. Throws a {@link Refusal} if its own disk has failed. */
    @Nullable
    Journal journalFor(int replicas) {
        if (replicas > 1) {
            return replicated;
        }
        local.requireOpen();
        return local;
    }

    @Nullable
    StreamResponder publicResponderOf(long id) {
        return journals().stream()
                .map(journal -> responders.find(journal, id))
                .filter(each -> each != null && each.isPublic())
                .findAny()
                .orElse(null);
    }

    /** Throws a {@link Refusal} if this store knows why these streams are not served, or may not know all streams. */
    void requireSound(List<CatalogEntry> streams) {
        if (streams.stream()
                .anyMatch(entry ->
                        entry.config().replicas() == 1 && entry.broker().equals(mesh.broker()))) {
            local.requireOpen();
        }
        if (replicated != null && !replicated.hasCaughtUp()) {
            Refusal full = replicated.lackOfRoom("replicated streams have no leader");
            throw full != null
                            && streams.stream().anyMatch(entry -> entry.config().replicas() > 1)
                    ? full
                    : Refusal.notNow("This storage broker does not know yet which streams there are.");
        }
    }

    private List<Journal> journals() {
        return replicated == null ? List.of(local) : List.of(local, replicated);
    }

    private long memtableBytes() {
        return storage.limits().memtableBytes() / (membership == null ? 1 : 2);
    }

    /** Until they have a leader, the replicated streams on its disk are all that it knows of them. */
    private void join(Membership as) throws IOException {
        replicated =
                new ReplicatedJournal(data.resolve("replicated"), loop, storage, listener, memtableBytes(), as.log);
        healer = new Healer(replicated, mesh, as.cluster);
        for (StoredStream stream : replicated.streams()) {
            if (catalog.find(stream.id) == null && stream.settings().phase() == Settings.Phase.OPEN) {
                catalog.merge(new CatalogEntry(stream.id, 0, shared.clock.nowMs(), stream.config(), mesh.broker()));
            }
        }
    }

    private void serveQuestions() {
        registrations.addAll(gossip.serve());
        registrations.add(conflicts.serve());
        registrations.add(mesh.serve(StreamSubjects.ADD + "*", this::onOrder));
        registrations.add(mesh.serve(StreamSubjects.FIND, queries::onFind));
        registrations.add(mesh.serve(StreamSubjects.LIST, queries::onList));
        registrations.add(mesh.serve(Arrivals.subjectOf(mesh.broker()), call -> arrivals.onTransfer(local, call)));
    }

    private void serveAsLeader(Journal journal) {
        if (journal.leads() && !isStopping && asLeader.isEmpty()) {
            asLeader.add(mesh.serve(
                    StreamCreator.TO_LEADER,
                    call -> creator.add((MeshRequest.Add) Mesh.requestOf(call, MeshRequest.class), call, false)));
            asLeader.add(mesh.serve(Arrivals.AT_LEADER, call -> arrivals.onTransfer(journal, call)));
        } else if (!journal.leads()) {
            asLeader.forEach(StorePort.Registration::cancel);
            asLeader.clear();
        }
    }

    /** What needs the right to manage the stream that the subject names, and may be asked of any store. */
    private void onOrder(Call call) {
        MeshRequest request = Mesh.requestOf(call, MeshRequest.class);
        String name = new String(call.subject(), UTF_8).substring(StreamSubjects.ADD.length());
        if (request instanceof MeshRequest.Add add && add.config().name().equals(name)) {
            creator.add(add, call, true);
        } else if (request instanceof MeshRequest.Forget) {
            queries.forget(name, call);
        } else if (request instanceof MeshRequest.Resolve resolve) {
            conflicts.resolve(name, resolve.keeper(), call);
        } else {
            throw new IllegalArgumentException("It is for another subject.");
        }
    }

    private void onTouched(long id) {
        recheck(id);
        saver.setIn(0);
        gossip.tellSoon();
    }

    private void recheck(long id) {
        journals().stream()
                .filter(journal -> responders.find(journal, id) != null)
                .forEach(journal -> responders.onChanged(journal, id));
    }

    private void readForSubscribers(long id, SequenceSet sequences, BiPredicate<Long, @Nullable StoredMessage> taker) {
        Journal journal = journals().stream()
                .filter(each -> each.find(id) != null)
                .max(Comparator.comparingLong(
                        each -> Objects.requireNonNull(each.find(id)).next()))
                .orElse(local);
        StoredStream stream = journal.find(id);
        if (stream == null && journals().stream().anyMatch(each -> each.table() == null)) {
            return;
        }
        Cursor cursor = stream == null ? null : stream.content.log.cursor();
        journal.guard(() -> {
            for (long next = sequences.first(); next != SequenceSet.NONE; next = sequences.ceiling(next + 1)) {
                StoredMessage message = stream != null && cursor != null && stream.isKept(next)
                        ? stream.content.read(cursor, next)
                        : null;
                if ((stream != null && (next >= stream.next() || stream.holdings.wanted.contains(next)))
                        || !taker.test(next, message == null ? null : message.copy())) {
                    return;
                }
            }
        });
    }

    private StoreStatus.@Nullable Replica replicaStatus() {
        if (replicated == null || healer == null) {
            return null;
        }
        ReplicatedLog.Status status = replicated.log().status();
        return new StoreStatus.Replica(
                status.role(),
                healer.missingMessages(),
                (int) status.lagBytes().stream().filter(lag -> lag < 0).count(),
                status.lagBytes().stream().reduce(0L, Math::max),
                replicated.trouble().isEmpty() ? healer.trouble() : replicated.trouble());
    }

    /** A failure that repeats is logged once. The next tick tries again. */
    private void save(IoTask saving) {
        try {
            saving.run();
            saveFailure = "";
        } catch (IOException e) {
            if (!e.toString().equals(saveFailure)) {
                saveFailure = e.toString();
                LOG.log(
                        Level.ERROR,
                        "Cannot save the list of streams. "
                                + Journal.refusalOf(e).text());
            }
        }
    }

    private void tick() {
        ticker.setIn(TICK_NS);
        shared.clock.nowMs();
        journals().forEach(Journal::tick);
        List.copyOf(responders.all()).forEach(each -> each.server().served.run(each.server()::tick));
        arrivals.tick();
        if (healer != null) {
            healer.tick();
        }
        save(catalog::save);
        gossip.tick();
    }
}
