package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.Storage.Site;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import dev.weft.system.services.Contenders;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gets and compare-and-sets on a bucket with three replicas are linearizable while leaders are killed, cut off and paused. */
@Extended
class LinearizabilityTest {
    @RegisterExtension
    final Lab lab = new Lab();

    private Child contenders;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // each wait has a limit
    void everyCallTakesEffectAtOneMoment() throws IOException {
        Prerequisites.requireProgram("nft");
        var storage = new Storage(lab, 3, 0, "--silence-limit", "30s");
        contenders = storage.outside.service(
                Host.JDK,
                List.of(Host.ADD_OPENS),
                Contenders.class,
                0,
                storage.urlsFrom(0),
                storage.urlsFrom(1),
                storage.urlsFrom(2));

        // Splits come first, while each broker still has its own clients.
        int rounds = Objects.requireNonNullElse(AuditedLoad.ROUNDS, 6);
        for (int round = 0; round < rounds; round++) {
            awaitChanges();
            Site leader = storage.leader();
            if (round < rounds / 2) {
                storage.split(leader);
                awaitChangesWithout(storage, leader);
                leader.rejoin();
            } else if (round == rounds / 2) {
                leader.broker().signal("STOP");
                awaitChangesWithout(storage, leader);
                leader.broker().signal("CONT");
            } else {
                leader.broker().kill();
                awaitChangesWithout(storage, leader);
                leader.start().awaitLog("ready");
            }
        }
        awaitChanges();
        contenders.cue().awaitSuccess();

        List<History.Call> calls = Files.readAllLines(contenders.errorFile()).stream()
                .filter(line -> line.matches("@\\S+ call .*"))
                .map(line -> History.Call.parse(line.split(" ", 3)[2]))
                .toList();
        System.out.println("LinearizabilityTest: " + contenders.counts());
        assertThat(calls).extracting(History.Call::kind).contains(History.Kind.values());
        assertThat(History.violations(calls)).isEmpty();
    }

    private void awaitChangesWithout(Storage storage, Site away) {
        Wait.patiently("another leader")
                .until(() -> storage.others(away).stream().anyMatch(Site::leads));
        awaitChanges();
    }

    private void awaitChanges() {
        contenders.awaitCount("SET", contenders.count("SET") + 100);
    }
}
