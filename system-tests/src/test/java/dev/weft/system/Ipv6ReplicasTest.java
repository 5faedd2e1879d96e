package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Lab;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Storage brokers need no IPv4 between them. */
@Extended
class Ipv6ReplicasTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void theyElectALeaderAndThenAnother() {
        var storage = new Storage(lab, "fd00::", 3, 0);
        storage.outside.weft("pub", "orders.eu", "first", "--durable").awaitSuccess();

        storage.leader().broker().kill();
        storage.leader();

        storage.outside.weft("pub", "orders.eu", "second", "--durable").awaitSuccess();
        assertThat(storage.stream("read", "orders")).isEqualTo("first\nsecond\n");
    }
}
