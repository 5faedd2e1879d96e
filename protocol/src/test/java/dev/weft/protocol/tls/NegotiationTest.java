package dev.weft.protocol.tls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricCounters.Event;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The accepting end, against engines that Weft would not set up. */
class NegotiationTest {
    private TlsDirectory broker;
    private Credentials client;

    @BeforeEach
    void makeCertificates(@TempDir Path files) {
        var authority = new TestCa("ca");
        broker = TlsDirectory.ofBroker(authority.issue(files.resolve("north"), 9, TestCa.BROKER));
        client = TlsDirectory.ofClient(authority.issue(files.resolve("billing"), 9, TestCa.CLIENT))
                .reload();
    }

    @Test
    void ticketFromAnEarlierLinkSparesNoCheck() throws Exception {
        SSLContext context = context(new OneKey(client));
        for (int i = 0; i < 2; i++) {
            assertThat(shake(context, "TLSv1.3").agreement().other().name()).isEqualTo("billing");
        }
    }

    @Test
    void certificateWithoutItsKeyIsRefused() throws Exception {
        var copied =
                new Credentials(client.chain(), TestCa.newKeys("EC").getPrivate(), client.holder(), client.trust());
        assertRefused(shake(context(new OneKey(copied)), "TLSv1.3"), "signature");
    }

    @Test
    void noCertificateIsRefused() throws Exception {
        assertRefused(shake(context(), "TLSv1.3"), "Empty");
    }

    @Test
    void olderTlsIsRefused() throws Exception {
        assertRefused(shake(context(new OneKey(client)), "TLSv1.2"), "TLSv1.2");
    }

    private static void assertRefused(Negotiation.Step last, String cause) {
        assertThat(last.agreement()).isNull();
        assertThat(last.failure().event()).isEqualTo(Event.TLS_HANDSHAKE);
        assertThat(last.failure().reason()).contains(cause);
        assertThat(last.output()).as("the alert").isNotEmpty();
    }

    private SSLContext context(KeyManager... keys) throws GeneralSecurityException {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys, new TrustManager[] {client.trust().authorities()}, null);
        return context;
    }

    private Negotiation.Step shake(SSLContext context, String protocol) throws SSLException {
        SSLEngine engine = context.createSSLEngine("north", 7400);
        engine.setUseClientMode(true);
        engine.setEnabledProtocols(new String[] {protocol});
        engine.beginHandshake();
        var negotiation = new Negotiation(false, "the test", broker);
        Negotiation.Step step = negotiation.step(answer(engine, new byte[0]));
        if (step.failure() == null) {
            step = negotiation.step(answer(engine, step.output()));
        }
        if (step.failure() == null) {
            answer(engine, step.output());
        }
        return step;
    }

    private static byte[] answer(SSLEngine engine, byte[] input) throws SSLException {
        var in = ByteBuffer.wrap(input);
        var scratch = ByteBuffer.allocate(TlsRecords.BUFFER_LENGTH);
        var out = new ByteArrayOutputStream();
        while (true) {
            HandshakeStatus need = engine.getHandshakeStatus();
            if (need == HandshakeStatus.NEED_TASK) {
                engine.getDelegatedTask().run();
            } else if (need == HandshakeStatus.NEED_WRAP) {
                out.write(
                        scratch.array(),
                        0,
                        engine.wrap(ByteBuffer.allocate(0), scratch.clear()).bytesProduced());
            } else if (in.hasRemaining()) {
                engine.unwrap(in, scratch.clear());
            } else {
                return out.toByteArray();
            }
        }
    }
}
