package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.Storage.Site;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import dev.weft.system.services.Replicas;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Storage brokers are replaced, added and removed by a rolling restart with a new list, while publishers and consumers go on. */
@Extended
class ReplicaChangesTest {
    @RegisterExtension
    final Lab lab = new Lab();

    private Storage storage;
    private AuditedLoad load;

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void noneOfTheFirstBrokersIsLeftAndEveryMessageIs() {
        storage = new Storage(lab, 3, 0, "--replica-log", "1MiB", "--silence-limit", "30s");
        Site s1 = storage.sites.get(0);
        Site s2 = storage.sites.get(1);
        Site s3 = storage.sites.get(2);
        Site s4 = storage.addSite();
        Site s5 = storage.addSite();
        Site s6 = storage.addSite();
        load = new AuditedLoad(storage.outside, storage::urlsFrom);

        giveList(List.of(s1, s2, s4), s1, s2);
        s3.broker().kill();
        giveList(List.of(s1, s2, s4), s4);
        awaitChange(s1, s2, s4);

        changeTo(s1, s2, s4, s5, s6);
        storage.outside
                .service(Host.JDK, List.of(Host.ADD_OPENS), Replicas.class, 5, "orders")
                .awaitSuccess();
        assertThat(storage.stream("info", "orders", "--json")).contains("\"replicas\":5");

        changeTo(s4, s5, s6);
        Stream.of(s1, s2).forEach(removed -> removed.broker().kill());
        load.awaitWrites(System.nanoTime());
        storage.leader().broker().kill();
        load.awaitWrites(System.nanoTime());

        System.out.println("ReplicaChangesTest: " + load.settle(storage));
    }

    private void changeTo(Site... wanted) {
        giveList(List.of(wanted), wanted);
        awaitChange(wanted);
    }

    private void giveList(List<Site> list, Site... to) {
        for (Site site : to) {
            site.list(list);
            if (site.broker() == null) {
                site.start().awaitLog("ready");
            } else {
                site.restart().awaitLog("ready");
                storage.awaitInStep(site);
            }
        }
    }

    private void awaitChange(Site... wanted) {
        String done = "The storage brokers are now "
                + String.join(", ", Stream.of(wanted).map(Site::toString).toList()) + ".";
        for (Site site : wanted) {
            Wait.patiently(done + " on " + site)
                    .until(() -> site.broker().errors().contains(done));
        }
        Stream.of(wanted).forEach(storage::awaitInStep);
        load.awaitWrites(System.nanoTime());
    }
}
