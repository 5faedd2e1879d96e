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
import java.util.concurrent.TimeUnit;

/**
 * Makes streams. Any store may be asked; it passes a request for replicas on to the leader. The mesh has no leader, so a store
 * first announces its claim to the name and subjects, and gives the others a moment to object.
 */
final class Adding {
    /** Served by every storage broker. */
    static final String TO_REPLICAS = StreamSubjects.PREFIX + "replicas";

    static final String TO_LEADER = StreamSubjects.PREFIX + "leader";

    private static final int MAX_STREAMS = 128;
    private static final long OBJECTION_NS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Context context;
    private final Service service;
    private final Catalog catalog;

    private final SecureRandom ids = new SecureRandom();

    Adding(Context context, Service service, Catalog catalog) {
        this.context = context;
        this.service = service;
        this.catalog = catalog;
    }

    /** The permission is for the name in the subject. */
    void onRequest(Message message, Loop.Answer answer) {
        StreamSpec spec = Fields.of(message.payload()).spec();
        if (!message.subject().equals(StreamSubjects.ADD + spec.name())) {
            throw new IllegalArgumentException("The subject and the settings name different streams.");
        }
        onPassed(message, answer);
    }

    void onPassed(Message message, Loop.Answer answer) {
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
        Catalog.Entry rival = Catalog.rivalOf(spec, 0, service.allStreams()).orElse(null);
        if (rival == null || (rival.spec().equals(spec) && !isRestore && !rival.isClaim())) {
            return rival != null;
        }
        if (rival.isClaim()) {
            throw Loop.notNow("Such a stream is being added.");
        }
        String name = rival.spec().name();
        throw new WeftException(
                Reason.CONFLICT,
                name.equals(spec.name())
                        ? "The stream " + name
                                + (isRestore
                                        ? " exists. Remove it first."
                                        : " exists with other settings. Use those, choose another name, or remove it.")
                        : "The stream " + name + " captures some of these subjects already: "
                                + Text.quoted(String.join(" ", rival.spec().subjects()))
                                + ". Choose others, or remove it.");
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
        if (context.store().streams().size() + catalog.claims() >= MAX_STREAMS) {
            throw new WeftException(
                    Reason.LIMIT, "A broker may keep " + MAX_STREAMS + " streams. Remove one, or use another broker.");
        }
        context.requireRoom(1);
        var claim = new Catalog.Entry(ids.nextLong() | 1, spec, context.broker(), true);
        catalog.claim(claim);
        context.loop()
                .after(
                        context.host().status().peers().isEmpty() ? 0 : OBJECTION_NS,
                        () -> create(claim, isRestore, answer));
    }

    /** Of two claims that have crossed, the one with the lower id stands. */
    private void create(Catalog.Entry claim, boolean isRestore, Loop.Answer answer) {
        List<Catalog.Entry> standing = service.allStreams().stream()
                .filter(entry -> !entry.isClaim() || entry.id() < claim.id())
                .toList();
        if (Catalog.rivalOf(claim.spec(), claim.id(), standing).isPresent()) {
            catalog.withdraw(claim);
            answer.fail(Loop.notNow("Such a stream is being added."));
            return;
        }
        Fields settings =
                new Fields().put("id", claim.id()).putSpec(claim.spec()).put("restoring", isRestore);
        service.journalOf(claim.spec()).submit(Command.create(settings), failure -> {
            service.reconcile();
            catalog.withdraw(claim);
            Desk desk = service.deskOf(claim.id());
            if (desk == null) {
                answer.fail(failure == null ? Loop.notNow("The stream has moved.") : failure);
            } else {
                desk.active().subscribe(null, null, () -> answer.end(new Fields().payload()));
            }
        });
    }
}
