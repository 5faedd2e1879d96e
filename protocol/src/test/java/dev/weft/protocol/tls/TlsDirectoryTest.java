package dev.weft.protocol.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.fabric.FabricException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsDirectoryTest {
    private static final Logger LOG = Logger.getLogger(TlsDirectory.class.getName());
    private static final TestCa CA = new TestCa("ca");

    private final List<String> logged = new ArrayList<>();

    @TempDir
    private Path files;

    @BeforeEach
    void hearTheLog() {
        LOG.setFilter(record -> !logged.add(record.getMessage()));
    }

    @AfterEach
    void leaveTheLog() {
        LOG.setFilter(null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"EC", "RSA"})
    void keyMayBeInItsOlderFormAndSavedByAnEditor(String algorithm) throws IOException {
        KeyPair keys = TestCa.newKeys(algorithm);
        CA.issue(files, keys, 9, TestCa.BROKER);
        String older = TestCa.pem(keys.getPrivate());
        assertThat(older).contains("BEGIN " + algorithm + " PRIVATE KEY");
        Files.writeString(files.resolve("tls.key"), "\uFEFF# A note\r\n" + older.replace("\n", "\r\n"));

        assertThat(TlsDirectory.ofBroker(files).reload().key()).isEqualTo(keys.getPrivate());
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            ca.crt,  missing, is missing
            ca.crt,  empty,   has no certificate
            ca.crt,  huge,    over 1 MiB
            tls.crt, cut,     is cut short
            tls.crt, damaged, damaged certificate
            tls.crt, client,  a client's certificate
            tls.key, empty,   no passphrase
            tls.key, damaged, damaged key
            tls.key, other,   is not the key of
            """)
    void badFileStopsAStartAndNotAReload(String name, String fault, String message) throws IOException {
        TlsDirectory directory = TlsDirectory.ofBroker(CA.issue(files, 9, TestCa.BROKER));
        Credentials before = directory.reload();
        Path file = files.resolve(name);
        String good = Files.readString(file);
        switch (fault) {
            case "missing" -> Files.delete(file);
            case "empty" -> Files.writeString(file, "");
            case "huge" -> Files.writeString(file, good + " ".repeat(1 << 20));
            case "cut" -> Files.writeString(file, good + good.substring(0, 100));
            case "damaged" -> Files.writeString(file, good.replace("-----\nM", "-----\nAAAAM"));
            case "client" -> CA.issue(files, 9, TestCa.CLIENT);
            default -> Files.writeString(file, TestCa.pem(TestCa.newKeys("EC").getPrivate()));
        }

        assertThatThrownBy(() -> TlsDirectory.ofBroker(files))
                .isInstanceOf(FabricException.class)
                .hasMessageContainingAll(file.toString(), message);
        assertThat(List.of(directory.reload(), directory.reload())).containsOnly(before);
        assertThat(logged).singleElement().asString().contains("old ones stay", message);

        CA.issue(files, 9, TestCa.BROKER);
        assertThat(directory.reload().chain()).isNotEqualTo(before.chain());
    }

    @Test
    void expiredCertificateDoesNotReplaceAValidOne() {
        TlsDirectory directory = TlsDirectory.ofBroker(CA.issue(files, 9, TestCa.BROKER));
        Credentials before = directory.reload();
        CA.issue(files, -1, TestCa.BROKER);

        assertThat(directory.reload()).isSameAs(before);
        assertThat(logged).singleElement().asString().contains("old ones stay", "expired at");
    }

    @Test
    void certificateNearItsEndIsWarnedOfOnce() {
        TlsDirectory directory = TlsDirectory.ofBroker(CA.issue(files, 1, TestCa.BROKER));
        directory.reload();
        directory.reload();
        assertThat(logged).singleElement().asString().contains("tls.crt", "expires at");
    }

    @ParameterizedTest
    @CsvSource({
        "Vault, billing, false",
        "Vault, broker, false",
        "Weft CA 0123abcd, billing, false",
        "Weft CA 0123abcd, broker, true"
    })
    void bothUsagesMakeABrokerOnlyAsTheFirstReleaseIssuedThem(String issuer, String name, boolean isBroker) {
        Path directory = new TestCa(issuer).issue(files.resolve(name), 9, TestCa.BOTH_USAGES);

        assertThat(TlsDirectory.ofClient(directory).reload().holder().broker()).isEqualTo(isBroker);
    }

    @Test
    void aCaThatEndsFirstIsWarnedOfEvenBesideItsRenewedNamesakeAndStopsNothing() throws IOException {
        var expired = new TestCa("old", Duration.ofDays(-1));

        expired.issue(files, 9, TestCa.BROKER);
        Files.writeString(files.resolve("ca.crt"), new TestCa("old").root(), StandardOpenOption.APPEND);

        TlsDirectory.Status status = TlsDirectory.ofBroker(files).status();

        assertThat(status.flaw()).isNull();
        assertThat(status.chain()).last().matches(ca -> Certificates.end(ca).isBefore(Instant.now()));
        assertThat(logged).singleElement().asString().contains("A CA of the certificate", "expired at");
    }

    @Test
    void anExpiredCertificateThatTheChainDoesNotNeedIsNoFlaw() throws IOException {
        CA.issue(files, 9, TestCa.BROKER);
        Files.writeString(
                files.resolve("tls.crt"), new TestCa("old", Duration.ofDays(-1)).root(), StandardOpenOption.APPEND);

        assertThat(TlsDirectory.ofBroker(files).status().flaw()).isNull();
        assertThat(logged).isEmpty();
    }

    @Test
    void aClientsCertificateIsRevokedThoughItClaimsToBeACaAndUndoingThatIsWarnedOf() throws IOException {
        TlsDirectory directory = TlsDirectory.ofClient(CA.issueWithTheFlagOfACa(files));

        Files.copy(files.resolve("tls.crt"), files.resolve("revoked.pem"));
        assertThat(directory.status().flaw()).isEqualTo("is revoked");

        Files.writeString(files.resolve("revoked.pem"), "");
        assertThat(directory.status().flaw()).isNull();
        assertThat(logged).anyMatch(line -> line.contains("are accepted again"));

        Files.writeString(files.resolve("revoked.pem"), CA.root());
        assertThat(directory.status().flaw()).isNull();
        assertThat(logged).anyMatch(line -> line.contains("does not revoke what that has issued"));
    }

    @Test
    void theIdentityIsTheMostSpecificCommonName() {
        // CN=Users and then CN=alice, as Active Directory names its users.
        Path alice = CA.issue(files.resolve("Users,CN=alice"), 9, TestCa.CLIENT);

        assertThat(TlsDirectory.ofClient(alice).reload().holder().name()).isEqualTo("alice");
    }

    @Test
    void certificateOfANewCaWaitsUntilTheBundleHasThat() throws IOException {
        TlsDirectory directory = TlsDirectory.ofBroker(CA.issue(files, 9, TestCa.BROKER));
        var before = directory.status().chain();
        var renewed = new TestCa("ca");

        renewed.issue(files, 9, TestCa.BROKER);
        Files.writeString(files.resolve("ca.crt"), CA.root());
        assertThat(directory.status()).isEqualTo(new TlsDirectory.Status(before, null, true));
        assertThat(logged).singleElement().asString().contains("old ones stay", "is not from a CA in ca.crt");
        assertThat(TlsDirectory.ofBroker(files).status().flaw()).isEqualTo("is not from a CA in ca.crt");

        Files.writeString(files.resolve("ca.crt"), CA.root() + renewed.root());
        TlsDirectory.Status after = directory.status();
        assertThat(after.chain()).isNotEqualTo(before);
        assertThat(after.flaw()).isNull();
        assertThat(after.hasBadFile()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            0A:1B:2C,                                              revokes nothing
            -----BEGIN X509 CRL-----AAAA-----END X509 CRL-----,    damaged CRL
            -----BEGIN X509 CRL-----AAAA,                          is cut short
            """)
    void revocationOutlastsABadListAndIsNotDelayedByABadKey(String bad, String message) throws IOException {
        TlsDirectory directory = TlsDirectory.ofBroker(CA.issue(files, 9, TestCa.BROKER));
        Path revoked = Files.writeString(files.resolve("revoked.pem"), "# None yet.\n");
        assertThat(directory.status().hasBadFile()).isFalse();

        Files.writeString(files.resolve("tls.key"), "");
        Files.writeString(revoked, Files.readString(files.resolve("tls.crt")));
        assertThat(directory.status().flaw()).isEqualTo("is revoked");

        Files.writeString(revoked, bad);
        assertThat(directory.status().flaw()).isEqualTo("is revoked");
        assertThat(logged).last().asString().contains("old ones stay", "revoked.pem", message);
        CA.issue(files, 9, TestCa.BROKER);
        assertThatThrownBy(() -> TlsDirectory.ofBroker(files)).hasMessageContaining(message);
    }
}
