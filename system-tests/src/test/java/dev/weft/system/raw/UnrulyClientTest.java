package dev.weft.system.raw;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import dev.weft.system.raw.RawClient.Refused;
import dev.weft.system.raw.Records.Kind;
import dev.weft.system.raw.Records.Policy;
import dev.weft.system.raw.Records.Trouble;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

/** A client that breaks the rules meets the limits of docs/reference/protocol.md, while another carries on with no gap. */
@Order(3)
class UnrulyClientTest {
    private static final int BATCH = 1000;

    @RegisterExtension
    final Lab lab = new Lab();

    private LoopbackBroker broker;

    @Test
    void breakingTheRulesOfTraffic() throws IOException {
        try (var started = new LoopbackBroker(lab.localHost(), "--stall-limit", "1s");
                var bystander = new Bystander(started.url())) {
            broker = started;
            sendsGarbage();
            bystander.assertCarriesOn("beside garbage");
            ignoresItsAllowance();
            ignoresAHold();
            bystander.assertCarriesOn("beside ignored flow control");
            neverReads();
            bystander.assertCarriesOn("beside clients that never read");
        }
    }

    @Test
    @Extended
    @ResourceLock(Resources.GLOBAL) // ending 200,000 groups at once must fit in the silence limit
    void connectingAndSubscribingWithoutEnd() throws IOException {
        try (var started = new LoopbackBroker(lab.localHost());
                var bystander = new Bystander(started.url())) {
            broker = started;
            opensSessions();
            bystander.assertCarriesOn("beside sessions");
            long openedNs = System.nanoTime();
            RawClient mute = opensConnections();
            bystander.assertCarriesOn("beside connections");

            String longTail = ".*.a".repeat(60);
            subscribesUntilCutOff(n -> Records.subscribe(n, 0, Policy.HOLD, "p" + n + longTail, ""));
            bystander.assertCarriesOn("beside distinct patterns");
            subscribesUntilCutOff(n -> Records.subscribe(n, 0, Policy.HOLD, "one", ""));
            bystander.assertCarriesOn("beside one pattern");
            subscribesUntilCutOff(n -> Records.subscribe(n, 0, Policy.GROUP, "one", "g" + n));
            bystander.assertCarriesOn("beside distinct groups");
            joinsOneGroup();
            multipliesAMessage(n -> Records.subscribe(n, 0, Policy.HOLD, "wide", ""));
            multipliesAMessage(n -> Records.subscribe(n, 0, Policy.GROUP, "wide", "g" + n));
            bystander.assertCarriesOn("beside subscriptions that overlap");

            assertThat(mute.awaitEnd()).isInstanceOf(EOFException.class);
            assertThat(Duration.ofNanos(System.nanoTime() - openedNs)).isGreaterThan(Duration.ofSeconds(11));
        }
    }

    private void sendsGarbage() throws IOException {
        RawClient browser = broker.connect();
        browser.writeBytes(Records.utf8("GET / HTTP/1.1\r\n\r\n"));
        assertThat(browser.awaitEnd()).isInstanceOfAny(EOFException.class, SocketException.class);

        var random = new Random(1);
        for (int i = 0; i < 100; i++) {
            ByteBuffer noise = Records.buffer(1 + random.nextInt(200));
            random.nextBytes(noise.array());
            try (RawClient client = i % 2 == 0 ? broker.connect() : broker.client("noisy")) {
                client.send(noise);
                assertThat(client.awaitEnd()).isInstanceOf(Refused.class).hasMessageContaining("protocol was broken");
            }
        }
    }

    private void ignoresItsAllowance() throws IOException {
        RawClient client = broker.client("greedy");
        ByteBuffer run = Records.message(Kind.PUBLISH, client.id, 0, 0, "void", new byte[100][0]);

        client.send(Collections.nCopies(50, run));

        assertThat(client.awaitEnd()).hasMessageContaining("more was sent than the allowance permits");
    }

    private void ignoresAHold() throws IOException {
        RawClient client = broker.client("pushy");
        client.send(Records.subscribe(1, 0, Policy.HOLD, "held", ""));

        assertThatThrownBy(() -> {
                    for (int i = 0; i < 400; i++) {
                        client.publish("held", new byte[16_000]);
                    }
                    client.sync();
                })
                .hasMessageContaining("over " + (2 * 512 * 1024 + 2_107_392) + " bytes were sent against a hold");
    }

    private void neverReads() throws IOException {
        RawClient silent = broker.client("silent");

        RawClient stuck = broker.client("stuck");
        stuck.send(Records.subscribe(1, Integer.MAX_VALUE, Policy.HOLD, "stuck", ""));
        stuck.sync();
        RawClient feeder = broker.client("feeder");
        while (!feeder.has(Records.HOLD)) {
            feeder.publish("stuck", new byte[16_000]);
        }
        Wait.patiently("the end of the hold").until(() -> {
            stuck.send();
            feeder.sync();
            return feeder.has(Records.RELEASE);
        });
        assertThat(Records.trouble(stuck.await(Records.NOTICE))).isEqualTo(Trouble.STALLED);

        RawClient deaf = broker.client("deaf");
        List<ByteBuffer> questions = Collections.nCopies((1 << 20) / 12, Records.ofLong(Records.SYNC, 1));
        for (int mebibytes = 0; mebibytes < 100; mebibytes++) {
            deaf.send(questions);
        }
        assertThat(broker.awaitLogAbout("deaf")).contains("64 MiB of control records piled up");
        silent.sync(); // nobody has waited for it, so it has kept its session
    }

    private void opensSessions() throws IOException {
        var sessions = new ArrayList<RawClient>();
        assertThatThrownBy(() -> {
                    long heardNs = System.nanoTime();
                    while (sessions.size() < 1000) {
                        sessions.add(broker.client("crowd"));
                        if (System.nanoTime() - heardNs > 200_000_000) {
                            heardNs = System.nanoTime();
                            for (RawClient session : sessions) {
                                session.send(); // a sign of life
                            }
                        }
                    }
                })
                .hasMessageContaining("all the 256 clients");
        assertThat(sessions).as("beside the bystander").hasSize(255);
        broker.close();
    }

    /** Leaves the first of them open. */
    private RawClient opensConnections() throws IOException {
        var connections = new ArrayList<RawClient>();
        while (connections.size() < 2000) {
            RawClient connection = broker.connect();
            connection.await(Records.HELLO);
            connections.add(connection);
        }
        broker.client("latecomer").close();
        for (RawClient connection : connections.subList(1, connections.size())) {
            connection.close();
        }
        return connections.getFirst();
    }

    private void subscribesUntilCutOff(IntFunction<ByteBuffer> subscription) throws IOException {
        RawClient client = broker.client("collector");
        assertThat(subscribe(client, 200_000, subscription)).isEmpty();

        client.send(subscription.apply(200_001), subscription.apply(200_002));

        assertThat(client.awaitEnd()).hasMessageContaining("a client may have 200000 subscriptions");
    }

    private void joinsOneGroup() throws IOException {
        try (RawClient client = broker.client("joiner")) {
            assertThat(subscribe(client, 10_000, n -> Records.subscribe(n, 0, Policy.GROUP, "jobs", "workers")))
                    .hasSize(10_000 - 1024)
                    .containsOnly(Trouble.LIMIT);
        }
    }

    /** Each message would have to wait for each subscription, and each of those would hold every publisher. */
    private void multipliesAMessage(IntFunction<ByteBuffer> subscription) throws IOException {
        RawClient client = broker.client("multiplier");
        subscribe(client, 50_000, subscription);
        ByteBuffer message = Records.message(Kind.PUBLISH, client.id, 0, 0, "wide", new byte[0]);

        assertThatThrownBy(() -> {
                    for (int i = 0; i < 8; i++) {
                        client.spend(BATCH * Records.cost(message));
                        client.send(Collections.nCopies(BATCH, message));
                    }
                    client.sync();
                })
                .hasMessageContaining("more than 1024 of the client's subscriptions");
    }

    /** Returns the notices that it got. */
    private static List<Trouble> subscribe(RawClient client, int count, IntFunction<ByteBuffer> subscription)
            throws IOException {
        var troubles = new ArrayList<Trouble>();
        for (int first = 1; first <= count; first += BATCH) {
            client.send(
                    IntStream.range(first, first + BATCH).mapToObj(subscription).toList());
            client.sync();
            client.takeAll().stream()
                    .filter(record -> Records.type(record) == Records.NOTICE)
                    .forEach(notice -> troubles.add(Records.trouble(notice)));
        }
        return troubles;
    }
}
