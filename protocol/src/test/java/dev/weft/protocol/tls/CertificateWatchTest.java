package dev.weft.protocol.tls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.operator.OperatorCreationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of open links when the files or the time change. */
class CertificateWatchTest {
    private static final TestCa ROOT = new TestCa("ca");
    private static final TestCa CA = new TestCa("intermediate", ROOT);

    private final List<CertificateWatch.Entry> told = new ArrayList<>();
    private Path own;
    private CertificateWatch watch;

    @TempDir
    private Path files;

    @BeforeEach
    void watchAsABroker() {
        own = CA.issue(files.resolve("north"), 9, TestCa.BROKER);
        watch = new CertificateWatch(TlsDirectory.ofBroker(own));
    }

    @Test
    void aListedCertificateShutsOutItsKeyAndNotTheOthersOfItsIntermediate() throws IOException {
        KeyPair stolen = TestCa.newKeys("EC");
        Path first = CA.issue(files.resolve("billing"), stolen, 9, TestCa.CLIENT);
        var sameKey = accept(CA.issue(files.resolve("again"), stolen, 9, TestCa.CLIENT));
        var bystander = accept(CA.issue(files.resolve("shop"), 9, TestCa.CLIENT));
        watch.review();
        assertThat(told).isEmpty();

        Files.copy(first.resolve("tls.crt"), own.resolve("revoked.pem"));

        assertOnlyEnds(sameKey, Event.TLS_REVOKED);
        assertThat(bystander.verdict()).isNull();
    }

    @Test
    void aCrlRevokesACertificateOrAnIntermediate() throws IOException, OperatorCreationException {
        Path billing = CA.issue(files.resolve("billing"), 9, TestCa.CLIENT);
        var listed = accept(billing);
        var sibling = accept(CA.issue(files.resolve("shop"), 9, TestCa.CLIENT));
        accept(ROOT.issue(files.resolve("direct"), 9, TestCa.CLIENT));

        Files.writeString(
                own.resolve("revoked.pem"), CA.revocationList(chainIn(billing).get(0)));
        assertOnlyEnds(listed, Event.TLS_REVOKED);

        Files.writeString(
                own.resolve("revoked.pem"), ROOT.revocationList(chainIn(billing).get(1)));
        assertOnlyEnds(sibling, Event.TLS_REVOKED);
    }

    @Test
    void aLinkEndsWithItsCaAndNotWhenAnotherIsAdded() throws IOException {
        var next = new TestCa("ca");
        var old = accept(CA.issue(files.resolve("billing"), 9, TestCa.CLIENT));
        Files.writeString(own.resolve("ca.crt"), ROOT.root() + next.root());
        accept(next.issue(files.resolve("shop"), 9, TestCa.CLIENT));
        watch.review();
        assertThat(told).isEmpty();

        next.issue(own, 9, TestCa.BROKER);

        assertOnlyEnds(old, Event.TLS_UNTRUSTED);
    }

    @Test
    void aLinkEndsWithItsCertificate() {
        var brief =
                accept(CA.issue(files.resolve("billing"), TestCa.newKeys("EC"), Duration.ofSeconds(2), TestCa.CLIENT));

        Await.until(() -> {
            watch.review();
            assertThat(told).containsExactly(brief);
        });

        assertThat(brief.verdict().event()).isEqualTo(Event.TLS_EXPIRED);
    }

    @Test
    void aClientIsToMoveWhenItHasANewCertificateOrNoLongerTrustsItsBroker() throws IOException {
        Path billing = CA.issue(files.resolve("billing"), 9, TestCa.CLIENT);
        watch = new CertificateWatch(TlsDirectory.ofClient(billing));
        var first = watch.add(chainIn(billing), chainIn(own), "there", "north", true, told::add);
        CA.issue(billing, 9, TestCa.CLIENT);
        var second = watch.add(chainIn(billing), chainIn(own), "there", "north", true, told::add);
        watch.review();
        assertThat(told).containsExactly(first);

        Files.copy(own.resolve("tls.crt"), billing.resolve("revoked.pem"));
        watch.review();

        assertThat(told)
                .containsExactly(first, second)
                .allMatch(entry -> entry.isOutdated() && entry.verdict() == null);
        watch.review(Instant.now().plusSeconds(16));
        assertThat(second.verdict().event()).isEqualTo(Event.TLS_REVOKED);
    }

    @Test
    void theEndThatDialsMakesALinkAnewLateInTheLifeOfTheFirstCertificateToEnd() {
        List<X509Certificate> south = chainIn(CA.issue(files.resolve("south"), 4, TestCa.BROKER));
        var dialled = watch.add(chainIn(own), south, "there", "south", true, told::add);
        watch.add(chainIn(own), south, "there", "south", false, told::add);

        watch.review(Instant.now().plus(Duration.ofHours(71)));
        assertThat(told).isEmpty();
        watch.review(Instant.now().plus(Duration.ofHours(87)));

        assertThat(told).containsExactly(dialled).allMatch(entry -> entry.isOutdated() && entry.verdict() == null);
    }

    private CertificateWatch.Entry accept(Path other) {
        return watch.add(chainIn(own), chainIn(other), "there", "" + other.getFileName(), false, told::add);
    }

    private void assertOnlyEnds(CertificateWatch.Entry entry, Event event) {
        watch.review();
        watch.review();
        assertThat(told).containsExactly(entry);
        assertThat(entry.verdict().event()).isEqualTo(event);
        told.clear();
    }

    private static List<X509Certificate> chainIn(Path directory) {
        return PemFile.read(directory.resolve("tls.crt")).certificates();
    }
}
