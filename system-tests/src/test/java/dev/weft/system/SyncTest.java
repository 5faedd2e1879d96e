package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.Storage.Site;
import dev.weft.system.lab.Cast;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** No acknowledgement precedes the system call that syncs its message. {@code strace} holds that call, or fails it. */
@Order(3)
class SyncTest {
    /** Far longer than an acknowledgement takes that waits for nothing. */
    private static final Duration WATCH = Duration.ofMillis(700);

    private static final String JOURNAL = "journal";
    private static final String HOLD = "delay_enter=600s";

    @RegisterExtension
    final Lab lab = new Lab();

    private Cast publisher;

    @BeforeEach
    void requireStrace() {
        Prerequisites.requireProgram("strace");
    }

    @Test
    void oneReplicaAcknowledgesOnlyWhatItHasSynced() {
        Storage storage = start(1);
        Site site = storage.sites.getFirst();

        assertWaitsFor(List.of(site), JOURNAL, "held-up");

        Child failing = intercept(site, JOURNAL, "error=EIO");
        Child refused = storage.outside.weft("pub", "orders.eu", "unsynced", "--durable");
        assertThat(refused.awaitExit()).isOne();
        assertThat(refused.errors()).contains("Input/output error").endsWith("acknowledged 0\n");
        release(failing);
        publisher.play("put orders.eu last").process().awaitCount("acknowledged", 3);
        site.restart().awaitLog("ready");
        assertThat(storage.stream("read", "orders")).isEqualTo("first\nheld-up\nlast\n");
    }

    @Test
    void threeReplicasAcknowledgeOnlyWhatTwoHaveSynced() {
        Storage storage = start(3);
        Site leader = storage.leader();
        List<Site> followers = storage.others(leader);

        assertWaitsFor(followers, "log/current", "on-the-leader-alone");
        assertWaitsFor(List.of(leader, followers.getFirst()), "log/current", "on-a-follower-alone");
    }

    private Storage start(int replicas) {
        var storage = new Storage(lab, replicas, 0, "--silence-limit", "30s");
        publisher = new Cast(storage.outside).play("connect main " + storage.urlsFrom(0), "put orders.eu first");
        publisher.process().awaitCount("acknowledged", 1);
        return storage;
    }

    /** The message is not acknowledged while these are held in their syncs, and is afterwards. */
    private void assertWaitsFor(List<Site> sites, String directory, String text) {
        long before = publisher.count("acknowledged");
        List<Child> holds =
                sites.stream().map(site -> intercept(site, directory, HOLD)).toList();

        publisher.play("put orders.eu " + text);

        Wait.patiently("the syncs")
                .until(() -> publisher.count("acknowledged") > before
                        || holds.stream().anyMatch(hold -> hold.errors().contains("sync(")));
        Wait.elapse(WATCH);
        assertThat(publisher.count("acknowledged"))
                .as("acknowledgements before the sync on %s", sites)
                .isEqualTo(before);
        holds.forEach(SyncTest::release);
        publisher.process().awaitCount("acknowledged", before + 1);
    }

    /** Only the syncs of the files that take the messages, so that no other can stand in for them. */
    private static Child intercept(Site site, String directory, String action) {
        String calls = "fsync,fdatasync";
        var command =
                new ArrayList<>(List.of("strace", "-f", "-p", "" + site.broker().pid()));
        command.addAll(List.of("-e", "trace=" + calls, "-e", "inject=" + calls + ":" + action));
        filesIn(site, directory).forEach(file -> command.addAll(List.of("-P", file)));
        return site.host.start("strace", command).awaitLog("attached");
    }

    /** The journal writes to its two files in turn. */
    private static List<String> filesIn(Site site, String directory) {
        if (directory.equals(JOURNAL)) {
            String entries = site.data.resolve(JOURNAL).resolve("entries.").toString();
            return List.of(entries + 0, entries + 1);
        }
        return Wait.patiently("a segment on " + site).until(() -> site.segments(directory), files -> files.size() == 1);
    }

    private static void release(Child strace) {
        strace.signal("TERM").awaitExit();
    }
}
