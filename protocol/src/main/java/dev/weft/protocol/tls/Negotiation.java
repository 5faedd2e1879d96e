package dev.weft.protocol.tls;

import dev.weft.fabric.Certified;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** The worker's side of a handshake: bytes in, bytes out. No other thread touches the engine until it is agreed. */
final class Negotiation {
    private static final String PROTOCOL = "TLSv1.3";
    private static final String[] SUITES = {
        "TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256"
    };

    private final boolean dials;
    private final String remote;
    private final TlsDirectory directory;
    private ByteBuffer unread = ByteBuffer.allocate(0);
    private @Nullable Attempt attempt;
    private boolean showedCertificate;

    /** What to send. With neither an agreement nor a failure, the other end has more to say. */
    @SuppressWarnings("ArrayRecordComponent") // handed over, and never compared
    record Step(
            byte[] output,
            @Nullable Agreement agreement,
            @Nullable Failure failure) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Agreement(
            SSLEngine engine, Credentials own, Certified other, List<X509Certificate> otherChain, byte[] unread) {}

    private record Attempt(SSLEngine engine, Credentials own, Verifier verifier) {}

    Negotiation(boolean dials, String remote, TlsDirectory directory) {
        this.dials = dials;
        this.remote = remote;
        this.directory = directory;
    }

    Step step(byte[] input) {
        unread = ByteBuffer.allocate(unread.remaining() + input.length)
                .put(unread)
                .put(input)
                .flip();
        var output = new ByteArrayOutputStream();
        try {
            if (attempt == null) {
                attempt = begin(directory.reload());
            }
            Agreement agreement = advance(attempt.engine(), output) ? agree(attempt) : null;
            // The accepting end shows it in its first answer, and the dialling end only as it finishes.
            showedCertificate |= !dials && output.size() > 0;
            return new Step(output.toByteArray(), agreement, null);
        } catch (SSLException | GeneralSecurityException | RuntimeException e) {
            Failure failure = attempt == null ? Failure.broken(remote, e) : abort(attempt, e, output);
            return new Step(output.toByteArray(), null, failure);
        }
    }

    private Attempt begin(Credentials own) throws GeneralSecurityException, SSLException {
        var verifier = new Verifier(own.trust(), remote);
        SSLEngine engine = newEngine(own, verifier, dials);
        engine.beginHandshake();
        return new Attempt(engine, own, verifier);
    }

    /** Each engine has a context of its own, so that no session is resumed and every certificate is checked anew. */
    static SSLEngine newEngine(Credentials own, Verifier verifier, boolean dials) throws GeneralSecurityException {
        SSLContext context = SSLContext.getInstance(PROTOCOL);
        context.init(new KeyManager[] {new OneKey(own)}, new TrustManager[] {verifier}, null);
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(dials);
        var parameters = new SSLParameters(SUITES, new String[] {PROTOCOL});
        parameters.setNeedClientAuth(true);
        parameters.setUseCipherSuitesOrder(true);
        engine.setSSLParameters(parameters);
        return engine;
    }

    /** Returns whether the handshake has finished. */
    private boolean advance(SSLEngine engine, ByteArrayOutputStream output) throws SSLException {
        var scratch = ByteBuffer.allocate(TlsRecords.BUFFER_LENGTH);
        while (true) {
            for (Runnable task = engine.getDelegatedTask(); task != null; task = engine.getDelegatedTask()) {
                task.run();
            }
            HandshakeStatus need = engine.getHandshakeStatus();
            SSLEngineResult result = need == HandshakeStatus.NEED_UNWRAP
                    ? engine.unwrap(unread, scratch.clear())
                    : wrap(engine, scratch, output);
            if (result.getHandshakeStatus() == HandshakeStatus.FINISHED) {
                return true;
            }
            if (result.getStatus() == Status.BUFFER_UNDERFLOW) {
                return false;
            }
            if (result.getStatus() != Status.OK || result.bytesConsumed() + result.bytesProduced() == 0) {
                throw new SSLException("it was broken off");
            }
        }
    }

    private Agreement agree(Attempt done) throws SSLException {
        Certified other = done.verifier().certified();
        if (other == null || done.engine().getSession().getPeerCertificates().length == 0) {
            throw new SSLException("no certificate was shown");
        }
        var rest = new byte[unread.remaining()];
        unread.get(rest);
        return new Agreement(
                done.engine(),
                done.own(),
                other,
                Certificates.chainOf(done.engine().getSession().getPeerCertificates()),
                rest);
    }

    /** Adds the engine's alert to the output, so that the other end learns why. */
    private Failure abort(Attempt failed, Exception cause, ByteArrayOutputStream output) {
        int lengthBefore = output.size();
        var scratch = ByteBuffer.allocate(TlsRecords.BUFFER_LENGTH);
        try {
            failed.engine().closeOutbound();
            int produced;
            do {
                produced = wrap(failed.engine(), scratch, output).bytesProduced();
            } while (produced > 0);
        } catch (SSLException | RuntimeException e) {
            // Then the other end learns only that the link has closed.
        }
        Failure verdict = failed.verifier().failure();
        if (verdict != null) {
            return verdict;
        }
        // The engine answers a fault that it finds with an alert, and the other end's alert with nothing.
        boolean otherBrokeOff = cause instanceof SSLHandshakeException && output.size() == lengthBefore;
        return otherBrokeOff && showedCertificate
                ? Failure.refused(remote, failed.own())
                : Failure.ofHandshake(remote, cause);
    }

    private static SSLEngineResult wrap(SSLEngine engine, ByteBuffer scratch, ByteArrayOutputStream output)
            throws SSLException {
        SSLEngineResult result = engine.wrap(ByteBuffer.allocate(0), scratch.clear());
        output.write(scratch.array(), scratch.arrayOffset(), result.bytesProduced());
        return result;
    }
}
