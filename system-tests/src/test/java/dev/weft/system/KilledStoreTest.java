package dev.weft.system;

import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.time.Duration;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A stream with one replica keeps what it has acknowledged, once each, whenever its broker is killed. */
@Order(3)
class KilledStoreTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // each wait has a limit
    void nothingAcknowledgedIsLostOrStoredTwice() {
        Random random = AuditedLoad.random("KilledStoreTest");
        int rounds = Objects.requireNonNullElse(AuditedLoad.ROUNDS, 3);
        var storage = new Storage(lab, 1, 0);
        Storage.Site site = storage.sites.getFirst();
        var load = new AuditedLoad(site.host, connection -> connection == 1 ? site.url() : site.host.url());

        for (int round = 1; round <= rounds; round++) {
            Wait.elapse(Duration.ofMillis(random.nextInt(500)));
            site.restart();
            if (random.nextInt(4) == 0) { // Again while it starts, or takes the publishers' repeats.
                Wait.elapse(Duration.ofMillis(random.nextInt(2000)));
                site.restart();
            }
            site.broker().awaitLog("ready");
            load.awaitWrites(System.nanoTime());
            Outcomes.assertNoStackTrace(site.broker());
        }

        System.out.println("KilledStoreTest: " + rounds + " rounds, " + load.settle(storage));
    }
}
