package dev.weft.nats;

import static dev.weft.nats.Site.LIMIT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Payload;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.KeyValue;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.tck.Await;
import io.nats.client.Connection;
import io.nats.client.JetStream;
import io.nats.client.JetStreamManagement;
import io.nats.client.JetStreamOptions;
import io.nats.client.KeyValueOptions;
import io.nats.client.Message;
import io.nats.client.PushSubscribeOptions;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.KeyValueOperation;
import io.nats.client.api.PublishAck;
import io.nats.client.impl.Headers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** NATS clients at one broker, and the streams and the SDK at another. */
class JetStreamMeshTest {
    private static final JetStreamOptions PATIENT =
            JetStreamOptions.builder().requestTimeout(LIMIT).build();

    private final Site here = new Site().start();
    private final Site there = new Site().join(here);

    @TempDir
    Path data;

    @AfterEach
    void stop() {
        CloseHelper.closeAll(here, there);
    }

    @Test
    void clientsLearnOfJetStreamWhenAStoreComes() throws Exception {
        Connection nats = here.nats();
        assertThat(nats.getServerInfo().isJetStreamAvailable()).isFalse();
        assertThat(new ApiClient(here.raw(""), "early").ask("$JS.API.INFO", "", ""))
                .startsWith("NATS/1.0 503");

        there.startStore(data);

        Await.until(
                () -> assertThat(nats.getServerInfo().isJetStreamAvailable()).isTrue());
    }

    @Test
    void theSdkAndANatsClientShareAStreamAndAConsumer() throws Exception {
        Streams sdk = startStore().sdk().streams();
        JetStreamManagement manager = here.addStream("orders", UnaryOperator.identity());
        manager.addOrUpdateConsumer(
                "orders",
                ConsumerConfiguration.builder()
                        .durable("billing")
                        .ackPolicy(AckPolicy.Explicit)
                        .build());

        assertThat(sdk.publish("orders.a", Payload.of("from the SDK").withHeader("a", "b"))
                        .block(LIMIT))
                .isOne();
        Message message =
                manager.jetStream().getConsumerContext("orders", "billing").next(LIMIT);
        message.ackSync(LIMIT);
        manager.jetStream().publish("orders.b", new Headers().add("c", "d"), "from NATS".getBytes(UTF_8));
        Delivery delivery = sdk.consume("orders", Consume.named("billing"))
                .delayUntil(Delivery::ack)
                .blockFirst(LIMIT);

        assertThat(message.getData()).asString().isEqualTo("from the SDK");
        assertThat(message.getHeaders().getFirst("a")).isEqualTo("b");
        assertThat(delivery.stored().message().text()).isEqualTo("from NATS");
        assertThat(delivery.stored().message().headers()).isEqualTo(Map.of("c", "d"));
        assertThat(manager.getConsumerInfo("orders", "billing").getAckFloor().getStreamSequence())
                .isEqualTo(2);
    }

    @Test
    void theyShareABucket() throws Exception {
        Streams streams = startStore().sdk().streams();
        streams.add(BucketSpec.of("flags").withHistory(5).stream()).block(LIMIT);
        KeyValue sdk = streams.keyValue("flags");
        var nats =
                here.nats().keyValue("flags", KeyValueOptions.builder(PATIENT).build());

        long revision = nats.update("dark", "on", sdk.put("dark", new byte[1]).block(LIMIT));
        assertThat(sdk.get("dark").block(LIMIT).value()).asString().isEqualTo("on");
        sdk.delete("dark", revision).block(LIMIT);

        assertThat(nats.get("dark")).isNull();
        assertThat(nats.history("dark"))
                .extracting(entry -> entry.getOperation())
                .containsExactly(KeyValueOperation.PUT, KeyValueOperation.PUT, KeyValueOperation.DELETE);
    }

    @Test
    void publishesAndConsumersGoOnThroughARestartOfTheStoreWithNothingLostOrDoubled() throws Exception {
        startStore();
        JetStream jetStream = here.addStream("orders", UnaryOperator.identity()).jetStream();
        var pushed = jetStream.subscribe(
                "orders.>", PushSubscribeOptions.builder().durable("audit").build());
        var acks = new ArrayList<CompletableFuture<PublishAck>>();

        for (int i = 1; i <= 600; i++) {
            acks.add(jetStream.publishAsync(
                    "orders." + i % 5, Integer.toString(i).getBytes(UTF_8)));
            if (i == 200) {
                acks.get(0).join();
                there.store.close();
            } else if (i == 400) {
                there.startStore(data);
            }
        }

        for (int i = 1; i <= 600; i++) {
            assertThat(acks.get(i - 1).join().getSeqno()).isEqualTo(i);
        }
        for (long seen = 0; seen < 600; ) {
            Message message = pushed.nextMessage(LIMIT.multipliedBy(2));
            long sequence = message.metaData().streamSequence();
            assertThat(message.getData()).asString().isEqualTo(Long.toString(sequence));
            assertThat(sequence).isLessThanOrEqualTo(seen + 1);
            seen = Math.max(seen, sequence);
            message.ack();
        }
    }

    private Site startStore() throws Exception {
        Connection nats = here.nats();
        there.startStore(data);
        Await.until(
                () -> assertThat(nats.getServerInfo().isJetStreamAvailable()).isTrue());
        return there;
    }
}
