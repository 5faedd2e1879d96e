package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.protocol.tls.PemFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeygenTest {
    private static final String SERVER_AUTH = "1.3.6.1.5.5.7.3.1";
    private static final String CLIENT_AUTH = "1.3.6.1.5.5.7.3.2";

    private final StringWriter errors = new StringWriter();

    @TempDir
    private Path directory;

    @Test
    void keysAreForTheirOwnerAloneAndOnlyTheBrokerMayServe() throws IOException, GeneralSecurityException {
        assertThat(keygen("--client", "billing")).isZero();

        for (String key : List.of("ca.key", "broker.key", "client.key", "clients/billing/tls.key")) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory.resolve(key))))
                    .isEqualTo("rw-------");
        }
        assertThat(directory.resolve("clients/billing").toFile().list())
                .containsExactlyInAnyOrder("ca.crt", "tls.crt", "tls.key");
        assertThat(certificate("broker.crt").getExtendedKeyUsage()).containsExactly(SERVER_AUTH, CLIENT_AUTH);
        assertThat(certificate("broker.crt").getSubjectAlternativeNames())
                .containsExactly(List.of(2, "broker.weft.invalid"));
        assertThat(certificate("client.crt").getExtendedKeyUsage()).containsExactly(CLIENT_AUTH);
        assertThat(certificate("clients/billing/tls.crt").getExtendedKeyUsage()).containsExactly(CLIENT_AUTH);
    }

    @Test
    void caIsNeverReplacedAndSignsWhatIsAddedOrRenewed() throws GeneralSecurityException {
        assertThat(keygen("--renew")).isOne();
        assertThat(keygen()).isZero();
        X509Certificate authority = certificate("ca.crt");
        X509Certificate broker = certificate("broker.crt");

        assertThat(keygen()).isOne();
        assertThat(keygen("--client", "billing")).isZero();
        assertThat(keygen("--client", "billing")).isOne();
        assertThat(errors.toString()).contains("no CA", "never replaced", "Add --renew");
        assertThat(certificate("broker.crt")).isEqualTo(broker);
        assertThat(keygen("--renew", "--days", "1")).isZero();

        assertThat(certificate("ca.crt")).isEqualTo(authority);
        assertThat(certificate("broker.crt").getNotAfter()).isBefore(broker.getNotAfter());
        certificate("broker.crt").verify(authority.getPublicKey());
        certificate("clients/billing/tls.crt").verify(authority.getPublicKey());
    }

    @Test
    void theBrokersHostsAreKeptByARenewalUnlessItNamesOthers() throws GeneralSecurityException, IOException {
        List<?> own = List.of(2, "broker.weft.invalid");
        assertThat(keygen("--host", "*.a.example", "--host", "10.0.0.1", "--host", "::1"))
                .isZero();
        assertThat(keygen("--host", "b")).isOne();
        assertThat(keygen("--host", "b", "--renew", "--client", "billing")).isOne();

        assertThat(keygen("--renew")).isZero();
        assertThat(certificate("broker.crt").getSubjectAlternativeNames())
                .containsExactly(own, List.of(2, "*.a.example"), List.of(7, "10.0.0.1"), List.of(7, "0:0:0:0:0:0:0:1"));
        assertThat(certificate("client.crt").getSubjectAlternativeNames()).isNull();

        assertThat(keygen("--renew", "--host", "b")).isZero();
        assertThat(certificate("broker.crt").getSubjectAlternativeNames()).containsExactly(own, List.of(2, "b"));

        Files.writeString(directory.resolve("broker.crt"), "damaged");
        assertThat(keygen("--renew")).isZero();
        assertThat(errors.toString()).contains("renew it again with --host");
    }

    @Test
    void caWithoutItsKeyIsLeftAlone() throws IOException {
        assertThat(keygen()).isZero();
        Files.delete(directory.resolve("ca.key"));

        assertThat(keygen("--client", "billing")).isOne();
        assertThat(errors.toString()).contains("ca.key' is missing");
        assertThat(directory.resolve("ca.key")).doesNotExist();
    }

    private X509Certificate certificate(String name) {
        return PemFile.read(directory.resolve(name)).certificates().getFirst();
    }

    private int keygen(String... options) {
        String[] arguments = Stream.concat(Stream.of("keygen", directory.toString()), Stream.of(options))
                .toArray(String[]::new);
        return Main.run(new PrintWriter(new StringWriter()), new PrintWriter(errors, true), arguments);
    }
}
