package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.protocol.Connection;
import dev.weft.protocol.Identity;
import dev.weft.protocol.sbe.Role;
import dev.weft.protocol.tls.TlsDirectory;
import dev.weft.protocol.tls.TlsProvider;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** A broker in this JVM, with certificates from {@code weft keygen}. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TlsBrokerTest {
    private static final BrokerSettings PLAIN = BrokerSettings.named("north")
            .withMaxMessage(1 << 20)
            .withMemoryBudget(16 << 20)
            .withListen(List.of(FabricUrl.parse("tcp://127.0.0.1:0")));

    @TempDir
    private static Path tls;

    @BeforeAll
    static void makeCertificates() {
        weft(0, "keygen", tls.toString(), "--client", "billing");
    }

    @Test
    void clientsCertificatePublishesAndCannotJoinTheMesh() {
        Path billing = tls.resolve("clients/billing");
        try (Broker broker = Broker.start(PLAIN.withTlsDir(tls));
                Fabrics fabrics = Fabrics.installed(TlsProvider.layer(TlsDirectory.ofClient(billing)))) {
            weft(0, "pub", "a", "x", "--url", url(broker), "--tls-dir", billing.toString());

            var identity = new Identity(Role.BROKER, 7, "south", PLAIN.maxMessageBytes(), "weft", 1700);
            var connection = new Connection(identity, (_, _) -> null);
            connection.dialled(fabrics.connect(broker.urls().getFirst(), connection));
            while (connection.closeReason() == null) {
                fabrics.poll(System.nanoTime());
                LockSupport.parkNanos(1_000_000);
            }

            assertThat(connection.closeReason()).contains("'billing' is a client's", "cannot join");
            assertThat(broker.status().peers()).isEmpty();
            awaitOne(broker, Event.TLS_ROLE);
        }
    }

    @Test
    void clientWithoutTlsIsToldToUseIt() {
        try (Broker broker = Broker.start(PLAIN.withTlsDir(tls))) {
            assertThat(weft(1, "pub", "a", "x", "--url", url(broker)))
                    .contains(url(broker) + " uses TLS, and this end does not", "--tls-dir");
            awaitOne(broker, Event.TLS_MISMATCH);
        }
    }

    @Test
    void clientWithTlsDoesNotFallBackToPlainText() {
        try (Broker broker = Broker.start(PLAIN.withInsecure())) {
            assertThat(weft(1, "pub", "a", "x", "--url", url(broker), "--tls-dir", tls.toString()))
                    .contains(url(broker) + " does not use TLS, and this end does");
            awaitOne(broker, Event.TLS_MISMATCH);
        }
    }

    @Test
    void brokerServesAndStopsWhileItsHostsLoggingBlocks() {
        var reader = new Semaphore(0);
        var blocking = new AppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                reader.acquireUninterruptibly();
            }
        };
        blocking.start();
        var refusals = (Logger) LoggerFactory.getLogger("dev.weft.protocol.tls.Refusals");
        refusals.addAppender(blocking);
        try (Broker broker = Broker.start(PLAIN.withTlsDir(tls))) {
            weft(1, "pub", "a", "x", "--url", url(broker));
            while (!reader.hasQueuedThreads()) {
                LockSupport.parkNanos(1_000_000);
            }

            weft(0, "pub", "a", "x", "--url", url(broker), "--tls-dir", tls.toString());
        } finally {
            refusals.detachAppender(blocking);
            reader.release(Integer.MAX_VALUE);
        }
    }

    @Test
    void brokerNeitherListensNorDialsInPlainTextUnlessTold() {
        BrokerSettings dialling = PLAIN.withListen(List.of()).withPeers(List.of(FabricUrl.parse("tcp://127.0.0.1:1")));
        for (BrokerSettings settings : List.of(PLAIN, dialling)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Broker.start(settings))
                    .withMessageContainingAll("'tcp://127.0.0.1:", "withTlsDir", "withInsecure");
        }
    }

    @Test
    void missingFileIsNamed() {
        Path empty = tls.resolve("clients");
        assertThat(weft(1, "pub", "a", "x", "--url", "tcp://127.0.0.1:1", "--tls-dir", empty.toString()))
                .contains(empty.resolve("ca.crt") + "' is missing", "weft keygen");
    }

    private static void awaitOne(Broker broker, Event event) {
        while (broker.counters().fabricEvents("tcp", event) == 0) {
            LockSupport.parkNanos(1_000_000);
        }
        assertThat(broker.counters().fabricEvents("tcp", event)).isOne();
    }

    private static String url(Broker broker) {
        return broker.urls().getFirst().toString();
    }

    private static String weft(int status, String... arguments) {
        var errors = new StringWriter();
        assertThat(Main.run(new PrintWriter(new StringWriter()), new PrintWriter(errors, true), arguments))
                .as(errors::toString)
                .isEqualTo(status);
        return errors.toString();
    }
}
