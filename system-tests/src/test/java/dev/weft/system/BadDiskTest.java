package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.Storage.Site;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One storage broker's bad disk stops nothing and loses nothing, whether it leads or follows. {@code strace} fails or holds its calls. */
@Extended
class BadDiskTest {
    /** At the pace of a follower that syncs once in 2 s, these would take five minutes. */
    private static final int BULK_LINES = 300;

    @RegisterExtension
    final Lab lab = new Lab();

    private Storage storage;
    private AuditedLoad load;

    enum Fault {
        FULL(""),
        FAILS("pwrite64,fsync,fdatasync:error=EIO"),
        HANGS("pwrite64,fsync,fdatasync:delay_enter=600s"),
        SYNCS_HANG("fsync,fdatasync:delay_enter=600s"),
        SLOW("fsync,fdatasync:delay_enter=2s");

        final String injection;

        Fault(String injection) {
            this.injection = injection;
        }
    }

    @ParameterizedTest
    @EnumSource
    void theOthersGoOn(Fault fault) {
        Prerequisites.requireProgram("strace");
        storage = new Storage(lab, 3, fault == Fault.FULL ? 200 : 0, "--silence-limit", "30s");
        storage.stream("add", "bulk", "--subjects", "bulk", "--replicas", "3", "--max-size", "512KiB");
        load = new AuditedLoad(storage.outside, storage::urlsFrom);

        if (fault != Fault.SLOW) {
            Site leader = storage.leader();
            Runnable mend = inflict(fault, leader);
            long sinceNs = System.nanoTime();
            Wait.patiently("another leader")
                    .until(() -> storage.others(leader).stream().anyMatch(Site::leads));
            load.awaitWrites(System.nanoTime());
            System.out.println(fault + ": writes resumed after " + (System.nanoTime() - sinceNs) / 1_000_000 + " ms");
            mend.run();
            storage.awaitInStep(leader);
        }

        Site leader = storage.leader();
        Site follower = storage.others(leader).getFirst();
        Runnable mend = inflict(fault, follower);
        long sinceNs = System.nanoTime();
        Child publisher = storage.outside.weft("pub", "bulk", "--durable", "--lines");
        IntStream.range(0, BULK_LINES).forEach(line -> publisher.tell("bulk-" + line + " ".repeat(60_000)));
        publisher.endInput().awaitSuccess();
        if (fault == Fault.SLOW) {
            assertThat(follower.filesWith("bulk-250 "))
                    .as("the others have not waited")
                    .isEmpty();
            assertThat(leader.filesWith("bulk-250 ")).isNotEmpty();
        }
        load.awaitWrites(System.nanoTime());
        System.out.println(
                fault + ": 18 MB beside a bad follower took " + (System.nanoTime() - sinceNs) / 1_000_000 + " ms");
        assertThat(storage.leader()).isSameAs(leader);
        mend.run();
        storage.awaitInStep(follower);

        load.settle(storage);
    }

    /** Returns what ends the fault. */
    private static Runnable inflict(Fault fault, Site site) {
        if (fault == Fault.FULL) {
            site.takeEveryByte();
            return site::giveSpaceBack;
        }
        String calls = "trace=" + fault.injection.split(":")[0];
        Child strace = site.host
                .start(
                        "strace",
                        List.of(
                                "strace",
                                "-f",
                                "-p",
                                "" + site.broker().pid(),
                                "-e",
                                calls,
                                "-e",
                                "inject=" + fault.injection))
                .awaitLog("attached");
        return () -> strace.signal("TERM").awaitExit();
    }
}
