package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Cast;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Wait;
import java.time.Duration;
import java.util.Random;
import java.util.function.IntFunction;

/** Three connections that publish to the stream {@code orders} in every way, with a reader and two members of a consumer. */
final class AuditedLoad {
    /** Null in the short form. */
    static final Integer ROUNDS = Integer.getInteger("rounds");

    private static final int RATE = ROUNDS == null ? 100 : 1000;

    private final Cast cast;

    AuditedLoad(Host host, IntFunction<String> urls) {
        cast = new Cast(host);
        cast.play(
                "connect first " + urls.apply(0),
                "store orders.eu " + RATE + " piped",
                "store orders.us 50 singly",
                "trail orders");
        cast.play(
                "connect second " + urls.apply(1),
                "store orders.eu " + RATE + " piped-with-ids",
                "consume orders billing");
        cast.play("connect third " + urls.apply(2), "store orders.us " + RATE + " piped", "consume orders billing");
        awaitWrites(System.nanoTime());
    }

    static Random random(String test) {
        long seed = Long.getLong("seed", ROUNDS == null ? 1 : System.nanoTime());
        System.out.println(test + " has the seed " + seed);
        return new Random(seed);
    }

    /** Waits until every publisher has had a message acknowledged that it made after this time, and says how long that took. */
    Duration awaitWrites(long sinceNs) {
        return cast.awaitTraffic("stored", sinceNs);
    }

    /** Reads the whole stream from the broker that serves it now. */
    void audit() {
        cast.play("audit orders");
    }

    /** Ends the publishers. The stream, the reader and the consumer must then have just what was acknowledged. */
    String settle(Storage storage) {
        cast.play("settle", "audit orders");
        long acknowledged = cast.count("acknowledged");
        assertThat(cast.process().awaitCount("audited", acknowledged))
                .as("messages in the stream")
                .isEqualTo(acknowledged);
        assertThat(cast.process().awaitCount("read", acknowledged)).isEqualTo(acknowledged);
        assertThat(cast.process().awaitCount("consumed", acknowledged)).isEqualTo(acknowledged);
        Wait.patiently("the consumer's last acknowledgement")
                .untilAsserted(() -> assertThat(storage.stream("info", "orders", "--json"))
                        .contains(
                                "\"position\":" + (acknowledged + 1) + ",\"lag\":0,\"unacknowledged\":0,\"missed\":0"));
        return acknowledged + " messages, " + cast.count("redelivered") + " redeliveries";
    }
}
