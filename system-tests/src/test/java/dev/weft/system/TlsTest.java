package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Jdk17;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.services.Sender;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** TLS between real processes, on both network fabrics. */
class TlsTest {
    private static final String TCP = "tcp://127.0.0.1:7400";

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void serviceOnJava17ReachesAnotherHostOverALossySegmentThatKeepsStrangersOut() throws IOException {
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        String tls = lab.file("tls").toString();
        a.weft("keygen", tls).awaitSuccess();
        Child first =
                a.broker("--tls-dir", tls, "--interface", Segment.INTERFACE, "--listen", TCP, "--http", Host.HTTP);
        Child second = b.with("WEFT_TLS_DIR", tls).broker("--interface", Segment.INTERFACE);
        second.awaitLog("ready");
        Child receiver = b.receiver(1, "small:max", "large:max");
        assertThat(b.awaitPeers(List.of(a))).contains("omx");
        first.awaitLog("ready");
        segment.drop("lost", a, 1);

        Child sender = a.with("WEFT_URL", TCP)
                .with("WEFT_TLS_DIR", tls)
                .service(Jdk17.require(), List.of(Host.ADD_OPENS), Sender.class, 1, "small:200:5000", "large:500000:5");
        sender.awaitLog("publishing on Java 17").awaitCount("small", 2_000);
        sender.awaitCount("large", 3);
        sender.cue().awaitSuccess();
        for (String subject : List.of("small", "large")) {
            assertThat(receiver.awaitCount(subject, sender.count(subject))).isEqualTo(sender.count(subject));
        }
        assertThat(segment.counted("lost").frames()).isPositive();

        Child stranger = b.weft("pub", "--url", "omx://" + Segment.INTERFACE + "/a", "small", "x");
        assertThat(Outcomes.onlyErrorLine(stranger, 1)).contains("uses TLS, and this end does not");
        first.awaitLog("does not use TLS");
        assertThat(a.metrics().sum("weft_link_rejects_total", "fabric=omx", "reason=tls_mismatch"))
                .isOne();
        List.of(first, second).forEach(Outcomes::assertNoStackTrace);
    }
}
