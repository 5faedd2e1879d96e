package dev.weft.streams.simulation;

import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.protocol.stream.StreamRules;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.streams.disk.Limits;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One seed: some stores and their clients, a spell of faults, and then calm, in which all must come right. */
final class Scenario {
    private static final long SPELL_MS = 2500;
    private static final long PATIENCE_MS = 60_000;

    private final Agenda agenda;
    private final Client client;
    private final Kind kind;
    private final Consensus consensus;
    private final Limits limits;
    private final List<Machine> machines;
    private final Ledger ledger;
    private final StreamConfig.Keeping keeping;
    private int openOrders;

    /** Messages are damaged only where the kind says so, and then on one machine. */
    enum Kind {
        ALONE,
        ALONE_AND_DAMAGED,
        REPLICATED_AND_DAMAGED,
        MOVING
    }

    Scenario(long seed) {
        agenda = new Agenda(seed);
        var network = new Network(agenda);
        client = new Client(agenda, network);
        kind = agenda.anyOf(List.of(
                Kind.ALONE,
                Kind.ALONE,
                Kind.ALONE,
                Kind.ALONE_AND_DAMAGED,
                Kind.REPLICATED_AND_DAMAGED,
                Kind.REPLICATED_AND_DAMAGED,
                Kind.MOVING));
        consensus = kind == Kind.ALONE || kind == Kind.ALONE_AND_DAMAGED ? null : new Consensus(agenda);
        limits = new Limits(
                1L << agenda.random.nextInt(13, 21),
                1 << agenda.random.nextInt(8, 13),
                1L << agenda.random.nextInt(10, 15),
                1 << agenda.random.nextInt(8, 12),
                1 << 16);
        machines = IntStream.range(0, consensus == null ? 1 : Consensus.MEMBERS)
                .mapToObj(place -> new Machine(agenda, network, consensus, limits, place))
                .toList();
        ledger = new Ledger(kind == Kind.ALONE_AND_DAMAGED);
        keeping = kind != Kind.ALONE_AND_DAMAGED && agenda.oneIn(4)
                ? StreamConfig.Keeping.WORK_QUEUE
                : StreamConfig.Keeping.LIMITS;
    }

    /** Returns a digest of all that has happened. */
    long run() {
        int replicas =
                kind == Kind.REPLICATED_AND_DAMAGED || (kind == Kind.MOVING && agenda.oneIn(2)) ? Consensus.MEMBERS : 1;
        add(configOf(Ledger.STREAM, replicas, 0, keeping));
        add(configOf(Counters.STREAM, replicas, agenda.random.nextInt(1, 3), StreamConfig.Keeping.LIMITS));
        await(() -> openOrders == 0, "its streams");

        List<Publisher> publishers = Stream.generate(() -> new Publisher(client, ledger, 7, SPELL_MS))
                .limit(2)
                .toList();
        var counters = new Counters(client, kind == Kind.ALONE_AND_DAMAGED ? 0 : 8, SPELL_MS);
        String filter = agenda.anyOf(List.of(">", Ledger.STREAM + ".1", "*.2"));
        new Follower(client, ledger, filter, UseRequest.Read.ENDLESS);
        new Worker(client, ledger);
        agenda.within(SPELL_MS, () -> new Worker(client, ledger));
        for (int i = agenda.random.nextInt(1, 10); i > 0; i--) {
            agenda.within(SPELL_MS, this::strike);
        }
        if (kind == Kind.MOVING) {
            agenda.within(
                    SPELL_MS,
                    () -> move(agenda.oneIn(3) ? Counters.STREAM : Ledger.STREAM, Consensus.MEMBERS + 1 - replicas));
        }

        long calmNs = agenda.nowNs + SPELL_MS * Agenda.MS;
        await(
                () -> agenda.nowNs > calmNs
                        && openOrders == 0
                        && publishers.stream().allMatch(Publisher::isIdle)
                        && counters.isIdle()
                        && ledger.isConsumed(),
                "its clients");
        ledger.requireOrderOfKeys();
        if (kind == Kind.ALONE_AND_DAMAGED) {
            openOrders++;
            client.use(Ledger.STREAM, () -> new UseRequest.Describe(0, "", 1), reply -> {
                ledger.requireCounted(((Reply.Facts) reply).facts().consumers().get(0));
                openOrders--;
            });
            await(() -> openOrders == 0, "its consumer");
        }

        List<Ledger.Sent> settled =
                ledger.sent.stream().filter(each -> each.isSettled).toList();
        machines.forEach(machine -> machine.crash(true));
        counters.check();
        var last = new Follower(client, ledger, filter, UseRequest.Read.UNTIL_PRESENT_END);
        await(() -> last.isDone && counters.isIdle(), "the last reads");
        if (keeping == StreamConfig.Keeping.LIMITS) {
            ledger.requireWhole(last.read, filter);
        } else {
            Ledger.require(last.read.stream().noneMatch(settled::contains), "A work queue keeps what is done");
        }
        return agenda.digest;
    }

    @Override
    public String toString() {
        return kind + ", " + keeping + ", " + limits + ", at " + agenda.nowNs / Agenda.MS + " ms";
    }

    private void strike() {
        Machine machine = agenda.anyOf(machines);
        FaultyDisk disk = machine.disk;
        switch (agenda.random.nextInt(consensus == null ? 8 : 12)) {
            case 0 -> machine.crash(agenda.oneIn(2));
            case 1, 2 -> disk.changesToCrash = agenda.random.nextInt(30);
            case 3 -> disk.changesToFailure = agenda.random.nextInt(30);
            case 4 -> {
                disk.leaveFree(
                        agenda.oneIn(2)
                                ? agenda.random.nextInt(500)
                                : agenda.random.nextLong(limits.reserveBytes() + 4000));
                agenda.within(1500, () -> disk.leaveFree(1L << 40));
            }
            case 5 -> machine.stop();
            case 6 -> disk.flipBit(".index");
            case 7 -> machines.get(0).disk.flipBit(kind == Kind.ALONE || kind == Kind.MOVING ? ".index" : ".log");
            case 8 -> consensus.depose();
            case 9 -> {
                machine.setCutOff(true);
                agenda.within(1500, () -> machine.setCutOff(false));
            }
            case 10 -> machines.forEach(each -> each.crash(true));
            default -> {
                if (kind == Kind.REPLICATED_AND_DAMAGED) {
                    machines.get(0).replaceDisk();
                }
            }
        }
    }

    private void add(StreamConfig config) {
        openOrders++;
        client.ask(
                StreamSubjects.ADD + config.name(),
                () -> Client.encode(MeshRequest.class, new MeshRequest.Add(config, false)),
                reply -> openOrders--);
    }

    private void move(String stream, int replicas) {
        openOrders++;
        client.use(stream, () -> new UseRequest.Describe(0, "", 0), reply -> {
            StreamFacts facts = ((Reply.Facts) reply).facts();
            Runnable again = () -> agenda.within(200, () -> {
                openOrders--;
                move(stream, replicas);
            });
            if (facts.isMoving()) {
                again.run();
            } else if (facts.config().replicas() == replicas) {
                openOrders--;
            } else {
                var edit = new ManageRequest.Edit(
                        facts.id(), facts.edition(), facts.config().withReplicas(replicas), false);
                client.ask(
                        StreamSubjects.MANAGE + stream,
                        () -> Client.encode(ManageRequest.class, edit),
                        done -> again.run());
            }
        });
    }

    private void await(BooleanSupplier condition, String what) {
        Ledger.require(
                agenda.runUntil(condition, PATIENCE_MS),
                "It waits for ever for " + what + ". The last refusal was: " + client.lastRefusal);
    }

    private static StreamConfig configOf(String name, int replicas, long perSubject, StreamConfig.Keeping keeping) {
        return new StreamConfig(
                name,
                List.of(name + ".*"),
                0,
                0,
                replicas,
                true,
                0,
                perSubject,
                keeping,
                false,
                StreamConfig.DEFAULT_ID_WINDOW_MS,
                StreamRules.NONE);
    }
}
