package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Cast;
import dev.weft.system.lab.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Checks of the load that {@link Cast}s put on a mesh. */
final class Loads {
    private Loads() {}

    /** Waits until the broker of a cast's latest connection has all these peers, which the cast watches from then on. */
    static void awaitPeers(Cast cast, String... peers) {
        long startNs = System.nanoTime();
        for (String peer : peers) {
            cast.play("watch " + peer).awaitNote("peer " + peer + " (?!gone)", startNs);
        }
    }

    /** The subscriber, which checks the order itself, gets all that a publisher sent before it was stopped. */
    static void assertAllArrive(String subject, Cast publisher, Cast subscriber) {
        long sent = publisher.count("publish:" + subject);
        assertThat(subscriber.process().awaitCount("subscribe:" + subject, sent))
                .isPositive()
                .isEqualTo(sent);
    }

    /** Drains the workers once they have done the jobs that were sent and that earlier workers have not done. */
    static void assertEachJobIsDoneOnce(long sent, List<Long> doneEarlier, List<Cast> workers) {
        Wait.patiently(sent + " jobs to be done")
                .until(
                        () -> doneEarlier.size()
                                + workers.stream()
                                        .mapToLong(cast -> cast.count("jobs"))
                                        .sum(),
                        count -> count >= sent);
        List<Long> done = new ArrayList<>(doneEarlier);
        workers.forEach(cast -> done.addAll(cast.drain()));
        assertThat(done.stream().mapToLong(Long::longValue).sorted().toArray())
                .isNotEmpty()
                .isEqualTo(LongStream.range(0, sent).toArray());
    }
}
