package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.Storage.Site;
import dev.weft.system.lab.Cable;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A stream with three replicas keeps what it has acknowledged, once each, and goes on soon after its leader has failed. */
@Order(1)
class ReplicaFaultsTest {
    /** Asserted only in the long form, which has the machine to itself. */
    private static final Duration RESUMPTION = Duration.ofSeconds(5);

    private static final int BULK_LINES = 300;

    @RegisterExtension
    final Lab lab = new Lab();

    private final Random random = AuditedLoad.random("ReplicaFaultsTest");
    private final Map<Fault, List<Long>> resumedMs = new EnumMap<>(Fault.class);
    private Storage storage;
    private AuditedLoad load;

    private enum Fault {
        PAUSE,
        CUT_OFF,
        /** From the other brokers. Its own clients still reach it, and wait. */
        SPLIT,
        KILL
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // each wait has a limit
    void nothingAcknowledgedIsLostOrStoredTwiceAndWritesResume() {
        Prerequisites.requireProgram("nft");
        int rounds = Objects.requireNonNullElse(AuditedLoad.ROUNDS, 3);
        storage = new Storage(lab, 3, 0, "--replica-log", "1MiB");
        storage.stream("add", "bulk", "--subjects", "bulk", "--replicas", "3", "--max-size", "512KiB");
        load = new AuditedLoad(storage.outside, storage::urlsFrom);

        for (int round = 1; round <= rounds; round++) {
            Fault fault =
                    Fault.values()[AuditedLoad.ROUNDS == null ? round - 1 : random.nextInt(Fault.values().length)];
            Wait.elapse(Duration.ofMillis(random.nextInt(500)));
            Site victim = storage.leader();
            inflict(fault, victim);
            undo(fault, victim);
            awaitInStep(victim);
            if (round % 25 == 0 || round == rounds) {
                anEmptiedReplicaCatchesUpAndTakesOver("round-" + round);
            }
        }

        System.out.println("ReplicaFaultsTest: " + rounds + " rounds, " + load.settle(storage)
                + ". Writes resumed after ms: " + resumedMs);
        if (AuditedLoad.ROUNDS != null) {
            assertThat(resumedMs.values().stream().flatMap(List::stream)).allMatch(ms -> ms <= RESUMPTION.toMillis());
        }
    }

    /** Returns once writes go on without the victim. */
    private void inflict(Fault fault, Site victim) {
        long beforeNs = System.nanoTime();
        switch (fault) {
            case PAUSE -> victim.broker().signal("STOP");
            case CUT_OFF -> victim.cable.cut(Cable.Fault.SILENCE);
            case SPLIT -> storage.split(victim);
            case KILL -> kill(victim);
        }
        long afterNs = System.nanoTime();
        Duration waited = fault == Fault.SPLIT ? awaitWriteBeside(victim, afterNs) : load.awaitWrites(afterNs);
        long ms = waited.plusNanos(afterNs - beforeNs).toMillis();
        System.out.println(fault + " of the leader " + victim + ": writes resumed after " + ms + " ms");
        resumedMs.computeIfAbsent(fault, _ -> new ArrayList<>()).add(ms);
    }

    private Duration awaitWriteBeside(Site victim, long sinceNs) {
        storage.others(victim)
                .getFirst()
                .host
                .weft("pub", "bulk", "split", "--durable")
                .awaitSuccess();
        Duration waited = Duration.ofNanos(System.nanoTime() - sinceNs);
        Wait.patiently(victim + " to stop leading").until(() -> !victim.leads());
        return waited;
    }

    private void undo(Fault fault, Site victim) {
        switch (fault) {
            case PAUSE -> victim.broker().signal("CONT");
            case CUT_OFF -> victim.cable.mend();
            case SPLIT -> victim.rejoin();
            case KILL -> victim.start().awaitLog("ready");
        }
    }

    private void anEmptiedReplicaCatchesUpAndTakesOver(String label) {
        String kept = publishUntilRetentionAndTheLogHaveTrimmed(label);
        Site emptied = storage.leader();
        inflict(Fault.KILL, emptied);
        emptied.host.run("rm", "-r", emptied.data.toString());
        undo(Fault.KILL, emptied);
        emptied.broker().awaitLog("orders has caught up").awaitLog("bulk has caught up");

        // With the third left behind, only the one that was emptied can be elected.
        do {
            awaitInStep(emptied);
            Site leader = storage.leader();
            if (leader != emptied) {
                Site third = storage.others(leader).stream()
                        .filter(site -> site != emptied)
                        .findAny()
                        .orElseThrow();
                third.cable.cut(Cable.Fault.SILENCE);
                load.awaitWrites(System.nanoTime());
                leader.cable.cut(Cable.Fault.SILENCE);
                undo(Fault.CUT_OFF, third);
                load.awaitWrites(System.nanoTime());
                undo(Fault.CUT_OFF, leader);
                awaitInStep(leader);
            }
        } while (storage.leader() != emptied);

        load.audit();
        assertThat(storage.stream("read", "bulk").replace(" ", "")).endsWith(kept);
    }

    /** Returns the last few lines, without their padding. */
    private String publishUntilRetentionAndTheLogHaveTrimmed(String mark) {
        Child publisher = storage.outside.weft("pub", "bulk", "--durable", "--lines");
        IntStream.range(0, BULK_LINES).forEach(line -> publisher.tell(mark + ":" + line + " ".repeat(60_000)));
        publisher.endInput().awaitSuccess();
        for (Site site : storage.sites) {
            Wait.patiently("the first messages and commands to be deleted from " + site)
                    .until(() ->
                            site.filesWith(mark + ":0 ").stream().noneMatch(file -> file.matches(".*\\.(rec|log)")));
        }
        return IntStream.range(BULK_LINES - 5, BULK_LINES)
                .mapToObj(line -> mark + ":" + line + "\n")
                .collect(Collectors.joining());
    }

    /** Until it takes part again, so that the next fault is the only one. */
    private void awaitInStep(Site site) {
        load.awaitWrites(System.nanoTime());
        storage.awaitInStep(site);
    }

    private static void kill(Site site) {
        site.broker().kill();
        Outcomes.assertNoStackTrace(site.broker());
    }
}
