package dev.weft.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.cli.keygen.KeygenCommand;
import dev.weft.protocol.tls.PemFile;
import dev.weft.protocol.tls.TlsDirectory;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** A directory from {@code weft keygen}. Its keys protect nothing. There is no handshake, since its certificates expire. */
class KeysTest {
    static final String FIXTURE = "keys.zip";

    static void make(Path scratch, Path fixture) throws IOException {
        keygen(scratch, "billing");
        Fixtures.pack(scratch, fixture);
    }

    static List<Path> fixtures() throws IOException {
        return Fixtures.all(FIXTURE);
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void brokersAndClientsReadItAndItsAuthorityAddsAnIdentity(Path fixture, @TempDir Path keys) throws Exception {
        Fixtures.unpack(fixture, keys);
        X509Certificate authority = certificate(keys.resolve("ca.crt"));

        TlsDirectory.ofBroker(keys);
        TlsDirectory.ofClient(keys);
        TlsDirectory.ofClient(keys.resolve("clients/billing"));
        keygen(keys, "shipping");

        certificate(keys.resolve("clients/shipping/tls.crt")).verify(authority.getPublicKey());
    }

    private static void keygen(Path directory, String client) {
        var errors = new StringWriter();
        int status = new CommandLine(new KeygenCommand())
                .setErr(new PrintWriter(errors, true))
                .execute(directory.toString(), "--client", client);
        assertThat(status).as(errors::toString).isZero();
    }

    private static X509Certificate certificate(Path file) {
        return PemFile.read(file).certificates().getFirst();
    }
}
