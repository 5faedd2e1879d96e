package dev.weft.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import org.junit.jupiter.api.Test;

class HostNamesTest {
    /** A cached answer is the same object as before. */
    @Test
    void theJvmsAnswerIsDroppedButNotAtEveryTry() throws UnknownHostException {
        InetAddress cached = InetAddress.getByName("localhost");
        assertThat(InetAddress.getByName("localhost")).isSameAs(cached);

        long startNs = System.nanoTime();
        InetAddress fresh = HostNames.resolve("localhost").get(0);
        InetAddress again = HostNames.resolve("localhost").get(0);
        boolean wasSlow = System.nanoTime() - startNs >= 2_000_000_000L;

        assertThat(fresh).isEqualTo(cached).isNotSameAs(cached);
        if (!wasSlow) {
            assertThat(again).isSameAs(fresh);
        }
    }
}
