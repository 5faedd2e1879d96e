package dev.weft.streams.service;

import dev.weft.client.Message;
import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.stream.StreamSpec;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.storage.Command;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Makes streams. Any store may be asked; it passes a request for replicas on to the leader. The mesh has no leader, so a store
 * first claims the name and subjects, and asks all the others what they know and claim.
 */
final class StreamCreator {
    /** Served by every storage broker. */
    static final String TO_REPLICAS = StreamSubjects.PREFIX + "replicas";

    static final String TO_LEADER = StreamSubjects.PREFIX + "leader";

    private static final int MAX_STREAMS = 128;
    private static final int MAX_STREAMS_IN_MESH = 8192;
    private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Context context;
    private final Service service;
    private final Catalog catalog;
    private final Gossip gossip;

    private final SecureRandom ids = new SecureRandom();

    StreamCreator(Context context, Service service, Catalog catalog, Gossip gossip) {
        this.context = context;
        this.service = service;
        this.catalog = catalog;
        this.gossip = gossip;
    }

    /** The permission is for the name in the subject. */
    void onRequest(Message message, Loop.Answer answer) {
        StreamSpec spec = Fields.of(message.payload()).spec();
        if (!message.subject().equals(StreamSubjects.ADD + spec.name())) {
            throw new IllegalArgumentException("The subject and the settings name different streams.");
        }
        onPassed(message, answer);
    }

    /** A stream of another store's that is in the way may just have been removed. */
    void onPassed(Message message, Loop.Answer answer) {
        if (catalog.rivalOf(Fields.of(message.payload()).spec())
                .filter(rival -> service.serverOf(rival.id()) == null)
                .isPresent()) {
            gossip.rollCall(List.of(), () -> answer.attempt(() -> add(message, answer)));
        } else {
            add(message, answer);
        }
    }

    private void add(Message message, Loop.Answer answer) {
        Fields request = Fields.of(message.payload());
        StreamSpec spec = request.spec();
        Replication replication = service.replication();
        if (exists(spec, request.is("restoring"))) {
            answer.end(new Fields().payload());
        } else if (spec.replicas() == 1) {
            claim(spec, request.is("restoring"), answer);
        } else if (replication == null) {
            pass(
                    TO_REPLICAS,
                    message,
                    answer,
                    new WeftException(
                            Reason.CONFLICT,
                            "There are no storage brokers to keep %d replicas. Start that many with --data and --replica, or ask for one."
                                    .formatted(spec.replicas())));
        } else if (replication.members() != spec.replicas()) {
            throw new WeftException(
                    Reason.CONFLICT,
                    "There are %d storage brokers. Ask for that many replicas, or for one."
                            .formatted(replication.members()));
        } else if (replication.isLeading()) {
            claim(spec, request.is("restoring"), answer);
        } else if (message.subject().equals(TO_LEADER)) {
            throw Loop.notNow("The leader has changed.");
        } else {
            pass(TO_LEADER, message, answer, Loop.notNow("The storage brokers have no leader."));
        }
    }

    /** Throws if another stream is in the way. */
    private boolean exists(StreamSpec spec, boolean isRestore) {
        CatalogEntry rival = catalog.rivalOf(spec).orElse(null);
        if (rival == null) {
            if (gossip.claims().anyMatch(claim -> claim.contests(spec))) {
                throw Loop.notNow("Such a stream is being added.");
            }
            return false;
        }
        Optional<String> conflicts = service.conflicts().troubleOf(rival.id(), rival.spec());
        if (conflicts.isPresent()) {
            throw new WeftException(Reason.CONFLICT, conflicts.get());
        }
        if (rival.spec().equals(spec) && !isRestore) {
            return true;
        }
        String whileAway = service.isServed(rival.id()) ? "" : " " + rival.remedyWhileAway();
        String name = rival.spec().name();
        throw new WeftException(
                Reason.CONFLICT,
                (name.equals(spec.name())
                                ? "The stream " + name
                                        + (isRestore
                                                ? " exists. Remove it first."
                                                : " exists with other settings. Use those, choose another name, or remove it.")
                                : "The stream " + name + " captures some of these subjects already: "
                                        + Text.quoted(
                                                String.join(" ", rival.spec().subjects()))
                                        + ". Choose others, or remove it.")
                        + whileAway);
    }

    private void pass(String subject, Message message, Loop.Answer answer, WeftException ifNobody) {
        context.weft()
                .request(subject, message.payload())
                .subscribe(
                        reply -> answer.end(Payload.of(reply.payload()).withHeaders(reply.headers())),
                        error -> answer.fail(
                                error instanceof WeftException weft && weft.reason() == Reason.NO_RESPONDERS
                                        ? ifNobody
                                        : Loop.notNow("The storage brokers did not answer.")));
    }

    private void claim(StreamSpec spec, boolean isRestore, Loop.Answer answer) {
        if (context.store().streams().size() + gossip.ownClaims() >= MAX_STREAMS) {
            throw new WeftException(
                    Reason.LIMIT, "A broker may keep " + MAX_STREAMS + " streams. Remove one, or use another broker.");
        }
        if (spec.subjects().isEmpty() && !isRestore) {
            throw new WeftException(Reason.BAD_SUBJECT, "The stream would capture nothing. Give it a pattern.");
        }
        if (catalog.all().size() >= MAX_STREAMS_IN_MESH) {
            throw new WeftException(
                    Reason.LIMIT, "A mesh may have " + MAX_STREAMS_IN_MESH + " streams. Remove or forget one.");
        }
        context.requireRoom(1);
        CatalogEntry claim = CatalogEntry.of(ids.nextLong() | 1, spec, context.broker());
        gossip.claim(claim);
        defend(claim, isRestore, answer);
    }

    /** Of two claims that have crossed, the one with the higher id is withdrawn. It may not have seen the other, so that one waits. */
    private void defend(CatalogEntry claim, boolean isRestore, Loop.Answer answer) {
        gossip.rollCall(List.of(), () -> {
            List<CatalogEntry> crossed = gossip.claims()
                    .filter(other -> other.id() != claim.id() && other.contests(claim.spec()))
                    .toList();
            if (catalog.rivalOf(claim.spec()).isPresent()
                    || crossed.stream().anyMatch(other -> other.id() < claim.id())
                    || answer.sink().isCancelled()) {
                gossip.withdraw(claim);
                answer.fail(Loop.notNow("Such a stream is being added."));
            } else if (crossed.isEmpty()) {
                create(claim, isRestore, answer);
            } else {
                context.loop().after(PAUSE_NS, () -> defend(claim, isRestore, answer));
            }
        });
    }

    /** Answers once the other stores remember the stream. */
    private void create(CatalogEntry claim, boolean isRestore, Loop.Answer answer) {
        Fields settings =
                new Fields().put("id", claim.id()).putSpec(claim.spec()).put("restoring", isRestore);
        service.journalOf(claim.spec()).submit(Command.create(settings), failure -> {
            gossip.withdraw(claim);
            StreamServer server = service.serverOf(claim.id());
            if (server == null) {
                answer.fail(failure == null ? Loop.notNow("The stream has moved.") : failure);
            } else {
                gossip.rollCall(List.of(), () -> server.active().subscribe(null, null, () -> answer.endWith(null)));
            }
        });
    }
}
