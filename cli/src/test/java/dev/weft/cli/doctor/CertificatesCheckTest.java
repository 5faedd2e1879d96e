package dev.weft.cli.doctor;

import static dev.weft.cli.doctor.Finding.Status.FAILURE;
import static dev.weft.cli.doctor.Finding.Status.OK;
import static dev.weft.cli.doctor.Finding.Status.WARNING;
import static dev.weft.cli.doctor.Found.ANN;
import static dev.weft.cli.doctor.Found.assertFound;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.cli.keygen.KeygenCommand;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class CertificatesCheckTest {
    @TempDir
    private Path tls;

    @BeforeEach
    void makeCertificates() {
        keygen(tls.toString(), "--days", "100", "--client", "billing");
    }

    @Test
    void certificateWarnsInTheLastTenthOfItsLifeAndFailsOutsideIt() {
        String renew = "weft keygen --renew " + tls;
        assertFound(inDays(89), OK, "valid until", "");
        assertFound(inDays(91), WARNING, "expires at", renew);
        assertFound(inDays(101), FAILURE, "expired at", renew);
        assertFound(inDays(-1), FAILURE, "not valid until", "");

        keygen("--renew", tls.toString());
        assertFound(inDays(101), OK, "valid until", "");
    }

    @Test
    void revokedCertificateFailsUntilItIsRenewed() throws IOException {
        Files.copy(tls.resolve("broker.crt"), tls.resolve("revoked.pem"));
        assertFound(inDays(0), FAILURE, "is revoked", "weft keygen --renew " + tls);

        keygen("--renew", tls.toString());
        assertFound(inDays(0), OK, "valid until", "");
    }

    @Test
    void endOfTheCaIsToldSinceNoRenewalMendsIt() {
        keygen("--renew", tls.toString(), "--days", "3650");

        assertFound(inDays(3400), WARNING, "The CA of", "");
    }

    @Test
    void filesMustBelongTogether(@TempDir Path other) throws IOException {
        keygen(other.toString());
        Files.delete(tls.resolve("ca.key"));
        Files.copy(other.resolve("ca.crt"), tls.resolve("ca.crt"), REPLACE_EXISTING);
        assertFound(TlsFiles.examine(tls, true, ANN), FAILURE, "not from a CA in the ca.crt", "");

        Files.copy(other.resolve("broker.key"), tls.resolve("broker.key"), REPLACE_EXISTING);
        assertFound(TlsFiles.examine(tls, true, ANN), FAILURE, "is not the key of", "");

        Files.delete(tls.resolve("ca.crt"));
        assertFound(TlsFiles.examine(tls, true, ANN), FAILURE, "is missing", "");
    }

    @Test
    void clientsDirectoryServesAClientAndNoBroker() {
        Path billing = tls.resolve("clients/billing");

        assertFound(TlsFiles.examine(billing, false, ANN), OK, "tls.crt", "");
        assertFound(TlsFiles.examine(billing, true, ANN), FAILURE, "a client's certificate", "");
        assertThat(TlsFiles.examine(tls, false, ANN))
                .extracting(Finding::status)
                .containsExactly(OK, OK);
    }

    @Test
    void keyThatAllMayReadIsAWarning() throws IOException {
        Path key = Files.setAttribute(tls.resolve("broker.key"), "unix:mode", 0644);

        assertFound(inDays(0).getLast(), WARNING, "every user", "chmod o-rwx " + key);
    }

    static void keygen(String... arguments) {
        var err = new StringWriter();
        int status = new CommandLine(new KeygenCommand())
                .setErr(new PrintWriter(err))
                .execute(arguments);
        assertThat(status).as(err.toString()).isZero();
    }

    private List<Finding> inDays(int days) {
        return CertificatesCheck.judge(Pair.read(tls, true), Instant.now().plus(Duration.ofDays(days)));
    }
}
