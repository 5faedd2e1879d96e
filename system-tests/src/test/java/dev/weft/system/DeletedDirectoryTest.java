package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker's shared memory is deleted under it, as systemd does at a logout. */
@Extended
class DeletedDirectoryTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void busyClientsMissNothingAndNewOnesGetInAndShareALane() throws IOException {
        Host host = lab.localHost();
        Child broker = host.broker().awaitLog("ready");
        Child old = host.receiver(1, "ticks:max");
        Child sender = host.sender(1, "ticks:64:20000");
        awaitLane(host);

        delete(host, broker);

        Outcomes.assertDelivers(host, host);
        Child young = host.sub("ticks", "--raw");
        awaitLane(host);
        long sizeAtLane = Files.size(young.outputFile());
        Wait.patiently("ticks on the lane").until(() -> Files.size(young.outputFile()) > sizeAtLane + 500_000);
        long sent = sender.cue().awaitSuccess().count("ticks");
        assertThat(old.awaitCount("ticks", sent)).isEqualTo(sent);
        assertThat(old.isAlive()).isTrue();
        broker.signal("TERM").awaitSuccess();
        assertThat(host.directory()).doesNotExist();
    }

    @Test
    void aStoreGoesOnWritingToOldStreamsAndNewOnes() {
        var storage = new Storage(lab, 1, 0);
        Storage.Site site = storage.sites.getFirst();
        publish(storage, "orders.eu");

        delete(site.host, site.broker());

        storage.stream("add", "refunds", "--subjects", "refunds");
        publish(storage, "refunds");
        publish(storage, "orders.eu");
        assertThat(site.broker().errors()).doesNotContain("disk failed");
    }

    @Test
    void replicasElectANewLeaderAfterwards() {
        var storage = new Storage(lab, 3, 0);
        publish(storage, "orders.eu");
        Storage.Site leader = storage.leader();
        var followers = storage.others(leader);

        followers.forEach(site -> delete(site.host, site.broker()));
        leader.broker().kill();

        // A replica that cannot make its buffers stands still for 20 s, and then starts again.
        storage.outside
                .weft("pub", "orders.eu", "body", "--durable", "--timeout", "15s")
                .awaitSuccess();
    }

    private static void publish(Storage storage, String subject) {
        storage.outside.weft("pub", subject, "body", "--durable").awaitSuccess();
    }

    private static void delete(Host host, Child broker) {
        // Moved first, since rm would fail on what the broker adds meanwhile.
        String aside = host.directory() + ".gone";
        host.run("mv", host.directory().toString(), aside);
        host.run("rm", "-r", aside);
        broker.awaitLog("have been made again");
    }

    /** One whose reader has put up its doorbell. */
    private static void awaitLane(Host host) {
        Path driver = host.directory().resolve("weft-driver");
        Wait.patiently("a lane").until(() -> {
            try (var entries = Files.list(driver)) {
                return entries.anyMatch(entry -> Files.exists(entry.resolve("0")));
            }
        });
    }
}
