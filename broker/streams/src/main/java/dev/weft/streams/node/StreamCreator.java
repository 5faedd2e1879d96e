package dev.weft.streams.node;

import dev.weft.fabric.Text;
import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Refusal.Code;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.catalog.Catalog;
import dev.weft.streams.catalog.CatalogEntry;
import dev.weft.streams.catalog.Gossip;
import dev.weft.streams.disk.IoTask;
import dev.weft.streams.journal.Journal;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.serve.Shared;
import dev.weft.streams.state.Command;
import dev.weft.streams.state.Settings;
import dev.weft.streams.state.StoredStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Makes and edits streams. Any store may be asked for a new one; it passes a request for replicas on to the leader. The mesh has no leader, so a
 * store first claims the name and subjects, and asks all the others what they know and claim.
 */
final class StreamCreator {
    static final String TO_LEADER = StreamSubjects.PREFIX + "leader";

    private static final int MAX_STREAMS = 16_384;
    private static final int MAX_STREAMS_IN_MESH = 65_536;
    private static final int TIMEOUT_MS = 10_000;
    private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final StoreNode node;
    private final Shared shared;
    private final Catalog catalog;
    private final Gossip gossip;

    StreamCreator(StoreNode node, Shared shared, Catalog catalog, Gossip gossip) {
        this.node = node;
        this.shared = shared;
        this.catalog = catalog;
        this.gossip = gossip;
    }

    /** A stream of another store's that is in the way may just have been removed, and the storage brokers may be new. */
    void add(MeshRequest.Add request, Call call, boolean mayPass) {
        StreamConfig config = request.config();
        if (config.replicas() > 1
                || catalog.rivalOf(0, config)
                        .filter(rival -> node.publicResponderOf(rival.id()) == null)
                        .isPresent()) {
            gossip.rollCall(List.of(), false, () -> Mesh.attempt(call, () -> place(request, call, mayPass)));
        } else {
            place(request, call, mayPass);
        }
    }

    void edit(StreamResponder responder, ManageRequest.Edit edit, Call call) {
        StreamConfig config = edit.config();
        StoredStream stream = responder.stream;
        if (!config.name().equals(stream.name())) {
            throw new Refusal(Code.CONFLICT, "A stream keeps its name. Restore a backup of it under the other.");
        }
        requireSubjects(config);
        requireNoClaim(stream.id, config);
        CatalogEntry claim = claim(stream.id, config);
        defend(claim, call, () -> {
            StreamServer server = responder.server();
            boolean[] isApplied = {false};
            IoTask step = () -> {
                if (stream.settings().edition() != edit.edition()) {
                    server.served.end(call, new Reply.Done(0));
                    return;
                }
                int replicas = stream.config().replicas();
                boolean moves = (config.replicas() > 1) != (replicas > 1);
                if (config.replicas() != replicas) {
                    requireStorageBrokers(config.replicas());
                }
                if (!edit.mayDrop() || stream.config().rules().isSealed()) {
                    server.requireNoDrop(config);
                }
                server.configure(stream.settings()
                        .with(moves ? config.withReplicas(replicas) : config)
                        .movingTo(moves ? config.replicas() : 0, moves ? shared.mesh.broker() : ""));
                isApplied[0] = true;
                responder.journal.whenCommitted(stream.id, announcing(responder.journal, claim, call, 1));
            };
            server.served.attempt(call, step, () -> {
                if (!isApplied[0]) {
                    gossip.withdraw(claim);
                }
            });
        });
    }

    private void place(MeshRequest.Add request, Call call, boolean mayPass) {
        StreamConfig config = request.config();
        CatalogEntry rival = catalog.rivalOf(0, config).orElse(null);
        if (rival != null) {
            requireSame(rival, request);
            Mesh.end(call, new Reply.Done(rival.id()));
            return;
        }
        requireStorageBrokers(config.replicas());
        Journal journal = node.journalFor(config.replicas());
        if (journal != null && journal.leads()) {
            create(journal, request, call);
        } else if (mayPass && config.replicas() > 1) {
            shared.mesh.ask(
                    TO_LEADER,
                    call.request().payload().copy(),
                    TIMEOUT_MS,
                    answer -> call.prepare(
                                    answer.reply() == null
                                            ? Refusal.notNow("The storage brokers have no leader.")
                                                    .encode()
                                            : answer.reply(),
                                    true)
                            .send());
        } else {
            throw Refusal.notNow("The leader has changed.");
        }
    }

    private void requireSame(CatalogEntry rival, MeshRequest.Add request) {
        Optional<String> conflict = node.conflicts().troubleOf(rival.id(), rival.config());
        if (conflict.isPresent()) {
            throw new Refusal(Code.CONFLICT, conflict.get());
        } else if (!rival.config().satisfies(request.config()) || request.restores()) {
            throw inTheWay(
                    rival,
                    request.config(),
                    request.restores()
                            ? " exists. Remove it first."
                            : " exists with other settings. Use those, edit it, or choose another name.");
        }
    }

    private Refusal inTheWay(CatalogEntry rival, StreamConfig config, String ifSameName) {
        String name = rival.name();
        return new Refusal(
                Code.CONFLICT,
                name.equals(config.name()) ? Refusal.Cause.STREAM_DIFFERS : Refusal.Cause.SUBJECTS_TAKEN,
                (name.equals(config.name())
                                ? "The stream " + name + ifSameName
                                : "The stream " + name + " captures some of these subjects already: "
                                        + Text.quoted(
                                                String.join(" ", rival.config().subjects()))
                                        + ". Choose others, or remove it.")
                        + (gossip.isServed(rival.id(), 0) ? "" : " " + rival.remedyWhileAway()));
    }

    private void requireStorageBrokers(int replicas) {
        int count = gossip.storageBrokers();
        if (replicas > 1 && count != replicas) {
            throw new Refusal(
                    Code.CONFLICT,
                    Refusal.Cause.NO_REPLICAS,
                    count == 0
                            ? "There are no storage brokers to keep %d replicas. Start that many with --data and --replica, or ask for one."
                                    .formatted(replicas)
                            : "There are %d storage brokers. Ask for that many replicas, or for one.".formatted(count));
        }
    }

    private static void requireSubjects(StreamConfig config) {
        if (config.subjects().isEmpty()) {
            throw new Refusal(Code.BAD_SUBJECT, "The stream would capture nothing. Give it a pattern.");
        }
    }

    private void requireNoClaim(long id, StreamConfig config) {
        CatalogEntry rival = catalog.rivalOf(id, config).orElse(null);
        if (rival != null) {
            throw inTheWay(rival, config, " conflicts with another stream.");
        } else if (gossip.claims().anyMatch(claim -> claim.contests(config))) {
            throw Refusal.notNow("Such a stream is being added or changed.");
        }
    }

    private void create(Journal journal, MeshRequest.Add request, Call call) {
        StreamConfig config = request.config();
        if (journal.streams().size() + gossip.ownClaims() >= MAX_STREAMS) {
            throw new Refusal(
                    Code.LIMIT, "A broker may keep " + MAX_STREAMS + " streams. Remove one, or use another broker.");
        } else if (catalog.size() >= MAX_STREAMS_IN_MESH) {
            throw new Refusal(Code.LIMIT, "A mesh may have " + MAX_STREAMS_IN_MESH + " streams. Remove or forget one.");
        } else if (!request.restores()) {
            requireSubjects(config);
        }
        requireNoClaim(0, config);
        journal.requireRoom(1, shared.mesh.broker());
        CatalogEntry claim = claim(shared.random.nextLong() | 1, config);
        defend(claim, call, () -> {
            if (journal.leads()) {
                journal.submit(
                        new Command.Configure(Settings.of(
                                claim.id(),
                                config,
                                request.restores() ? Settings.Phase.RESTORING : Settings.Phase.OPEN)),
                        announcing(journal, claim, call, claim.id()));
            } else {
                gossip.withdraw(claim);
                Mesh.refuse(call, Refusal.notNow("The leader has changed."));
            }
        });
    }

    private CatalogEntry claim(long id, StreamConfig config) {
        var claim = new CatalogEntry(id, 0, shared.clock.nowMs(), config, shared.mesh.broker());
        gossip.claim(claim);
        return claim;
    }

    /** Of two claims that have crossed, the one with the higher id is withdrawn. It may not have seen the other, so that one waits. */
    private void defend(CatalogEntry claim, Call call, Runnable onWon) {
        gossip.rollCall(List.of(), false, () -> {
            List<CatalogEntry> crossed = gossip.claims()
                    .filter(other -> other.id() != claim.id() && other.contests(claim.config()))
                    .toList();
            if (catalog.rivalOf(claim.id(), claim.config()).isPresent()
                    || crossed.stream().anyMatch(other -> other.id() < claim.id())
                    || call.isOver()) {
                gossip.withdraw(claim);
                Mesh.refuse(call, Refusal.notNow("Such a stream is being added or changed."));
            } else if (crossed.isEmpty()) {
                onWon.run();
            } else {
                shared.loop.after(PAUSE_NS, () -> defend(claim, call, onWon));
            }
        });
    }

    /** Answers once the stream is served, and the other stores remember it. */
    private Journal.Waiter announcing(Journal journal, CatalogEntry claim, Call call, long answer) {
        return new Journal.Waiter() {
            @Override
            public void onCommitted() {
                node.responders().reconcile(journal, claim.id());
                gossip.withdraw(claim);
                gossip.rollCall(
                        Optional.ofNullable(catalog.find(claim.id())).stream().toList(),
                        false,
                        () -> shared.mesh.whenKnown(() -> Mesh.end(call, new Reply.Done(answer))));
            }

            @Override
            public void onFailed(Refusal why) {
                gossip.withdraw(claim);
                Mesh.refuse(call, why);
            }
        };
    }
}
