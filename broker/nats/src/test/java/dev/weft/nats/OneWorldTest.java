package dev.weft.nats;

import static dev.weft.nats.RawClient.publish;
import static dev.weft.nats.Site.LIMIT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.BadRequestException;
import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.tck.Await;
import io.nats.client.Connection;
import io.nats.client.ConnectionListener;
import io.nats.client.impl.Headers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** NATS clients at one broker, and the SDK at another. */
class OneWorldTest {
    private final Site here = new Site().start();
    private final Site there = new Site().join(here);

    @AfterEach
    void stop() {
        CloseHelper.closeAll(here, there);
    }

    @Test
    void messagesPassBothWaysWithTheirHeadersAndReplySubjects() throws Exception {
        Connection nats = here.nats();
        Weft sdk = there.sdk();
        var toNats = nats.subscribe("to.nats");
        Messages toSdk = sdk.subscribe("to.sdk");
        CompletableFuture<Message> got = toSdk.next().toFuture();
        toSdk.active().block(LIMIT);
        nats.flush(LIMIT);

        nats.publish("to.sdk", "back", new Headers().add("Tenant", "acme"), "hello".getBytes(UTF_8));
        sdk.publish(
                        "to.nats",
                        Payload.of(new byte[3 << 20])
                                .withHeader("note", "a\r\nForged: b")
                                .withReplyTo("forth"))
                .block(LIMIT);

        Message message = Mono.fromFuture(got).block(LIMIT);
        assertThat(message.text()).isEqualTo("hello");
        assertThat(message.headers()).isEqualTo(Map.of("Tenant", "acme"));
        assertThat(message.replyTo()).contains("back");
        var other = toNats.nextMessage(LIMIT);
        assertThat(other.getData()).hasSize(3 << 20);
        assertThat(other.getReplyTo()).isEqualTo("forth");
        assertThat(other.getHeaders().keySet()).containsExactly("note");
        assertThat(other.getHeaders().getFirst("note")).isEqualTo("a  Forged: b");
    }

    @Test
    void bothKindsShareAGroupAndEachJobIsDoneOnce() throws Exception {
        Connection nats = here.nats();
        Queue<String> byNats = new ConcurrentLinkedQueue<>();
        Queue<String> bySdk = new ConcurrentLinkedQueue<>();
        nats.createDispatcher(job -> byNats.add(new String(job.getData(), UTF_8)))
                .subscribe("jobs", "workers");
        Weft sdk = there.sdk();
        Messages member = sdk.subscribe("jobs", Subscribe.group("workers"));
        member.subscribe(job -> bySdk.add(job.text()), closed -> {});
        member.active().block(LIMIT);
        nats.flush(LIMIT);

        for (int i = 0; i < 500; i++) {
            nats.publish("jobs", ("n" + i).getBytes(UTF_8));
            sdk.publish("jobs", ("s" + i).getBytes(UTF_8)).block(LIMIT);
        }

        Await.until(() -> assertThat(byNats.size() + bySdk.size()).isEqualTo(1000));
        assertThat(Stream.concat(byNats.stream(), bySdk.stream())).doesNotHaveDuplicates();
        assertThat(byNats).isNotEmpty();
        assertThat(bySdk).isNotEmpty();
    }

    @Test
    void aNatsClientCallsAResponderWhileASubscriberSeesTheRequestOnce() throws Exception {
        there.sdk()
                .serve(
                        "price",
                        request -> request.text().isEmpty()
                                ? Mono.error(new IllegalStateException("secret"))
                                : Mono.just(Payload.of(request.payload())
                                        .withHeader("Seen", request.headers().get("Tenant"))))
                .active()
                .block(LIMIT);
        RawClient audit = there.raw("").send("SUB price audit 1|");
        audit.flush();
        Connection nats = here.nats();

        var reply = nats.request("price", new Headers().add("Tenant", "acme"), new byte[100_000], LIMIT);
        var failure = nats.request("price", new byte[0], LIMIT);
        nats.flush(LIMIT);

        assertThat(reply.getData()).hasSize(100_000);
        assertThat(reply.getHeaders().getFirst("Seen")).isEqualTo("acme");
        assertThat(failure.getHeaders().getFirst("Nats-Service-Error-Code")).isEqualTo("500");
        assertThat(failure.getHeaders().getFirst("Nats-Service-Error")).doesNotContain("secret");
        assertThat(List.of(audit.next(), audit.next())).allMatch(seen -> seen.contains("MSG price 1 _INBOX."));
        assertThat(audit.flush()).isEmpty();
    }

    @Test
    void aRequestThatItsResponderCallsBadGetsTheCode400() throws Exception {
        there.sdk()
                .serve("strict", request -> Mono.error(new BadRequestException("It has no item.")))
                .active()
                .block(LIMIT);

        Headers answer = here.nats().request("strict", new byte[0], LIMIT).getHeaders();

        assertThat(answer.getFirst("Nats-Service-Error-Code")).isEqualTo("400");
        assertThat(answer.getFirst("Nats-Service-Error")).isEqualTo("It has no item.");
    }

    @Test
    void theSdkCallsNatsSubscribersAndQueueGroupsForAsLongAsTheyAreThere() throws Exception {
        Connection nats = here.nats();
        var service = nats.createDispatcher(request -> nats.publish(
                request.getReplyTo(),
                request.getData().length == 0
                        ? new Headers().add("Nats-Service-Error", "It is empty")
                        : request.getHeaders(),
                request.getData()));
        service.subscribe("plain").subscribe("shared", "q");
        nats.flush(LIMIT);
        Weft sdk = there.sdk();

        for (String subject : List.of("plain", "shared")) {
            Message reply = sdk.request(subject, Payload.of(new byte[100_000]).withHeader("a", "b"))
                    .block(LIMIT);
            assertThat(reply.payload()).hasSize(100_000);
            assertThat(reply.headers()).isEqualTo(Map.of("a", "b"));
            assertThatThrownBy(() -> sdk.request(subject, new byte[0]).block(LIMIT))
                    .hasMessageContaining("It is empty");

            service.unsubscribe(subject);
            Await.until(() -> assertThatThrownBy(
                            () -> sdk.request(subject, Payload.of(new byte[1]), Duration.ofSeconds(1))
                                    .block(LIMIT))
                    .isInstanceOfSatisfying(
                            WeftException.class,
                            error -> assertThat(error.reason()).isEqualTo(Reason.NO_RESPONDERS)));
        }
    }

    @Test
    void aNatsSubscriberTakesNoRequestFromAResponder() {
        Weft sdk = there.sdk();
        sdk.serve("price", request -> Mono.just(Payload.of(request.payload())))
                .active()
                .block(LIMIT);
        here.raw("").send("SUB price 1|SUB price q 2|").flush();

        assertThat(Flux.range(0, 20)
                        .flatMap(i -> sdk.request("price", new byte[1]))
                        .count()
                        .block(LIMIT))
                .isEqualTo(20);
    }

    @Test
    void aRespondersAnswerReachesAReplySubjectThatAnotherClientHas() {
        there.sdk()
                .serve("price", request -> Mono.just(Payload.of(request.payload())))
                .active()
                .block(LIMIT);
        RawClient collector = there.raw("").send("SUB results 1|");
        collector.flush();

        here.raw("").send(publish("price results", "42"));

        assertThat(collector.next()).isEqualTo("MSG results 1 2|42");
    }

    @Test
    void aBrokerThatStopsSendsItsClientsToTheOthers() throws Exception {
        Queue<ConnectionListener.Events> events = new ConcurrentLinkedQueue<>();
        Connection nats = here.nats(options ->
                options.reconnectWait(Duration.ZERO).connectionListener((connection, event) -> events.add(event)));
        var subscription = nats.subscribe("a");
        Await.until(() ->
                assertThat(nats.getServerInfo().getConnectURLs()).containsExactly(here.address(), there.address()));

        here.broker.close();

        Await.until(() -> assertThat(events)
                .containsSubsequence(ConnectionListener.Events.LAME_DUCK, ConnectionListener.Events.RESUBSCRIBED));
        assertThat(nats.getConnectedUrl()).endsWith(there.address());
        nats.flush(LIMIT);
        assertThat(there.raw("").send(publish("a", "moved")).flush()).isEmpty();
        assertThat(subscription.nextMessage(LIMIT).getData()).asString().isEqualTo("moved");
    }

    @Test
    void aNatsClientIsInTheReport() {
        RawClient client = here.raw("'name':'billing\\u001b[2J'").send("SUB a 1|");
        client.flush();

        assertThat(here.broker.report().clients()).singleElement().satisfies(row -> {
            assertThat(row.name()).startsWith("billing").doesNotContain("\u001b");
            assertThat(row.fabric()).isEqualTo("nats");
        });
    }
}
