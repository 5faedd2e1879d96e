package dev.weft.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.harness.bench.BenchException;
import dev.weft.harness.bench.Bus;
import dev.weft.harness.bench.NumberedStream;
import dev.weft.harness.bench.Sink;
import dev.weft.harness.bench.Worker;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Redis pub/sub through Lettuce. A round trip takes two channels. RESP3 lets a subscribed connection publish, so a reply
 * leaves on the thread that read its request. A stream is pipelined in batches that are flushed by hand.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a publish that fails is a message that is missed
public final class RedisBus implements Bus {
    private static final int BATCH_MESSAGES = 1000;
    private static final int BATCH_BYTES = 1 << 20;

    private final RedisClient client;
    private @Nullable StatefulRedisConnection<byte[], byte[]> pipeline;

    private RedisBus(List<String> settings, Consumer<Throwable> onFailure) {
        client = RedisClient.create(settings.getFirst());
        client.setOptions(ClientOptions.builder()
                .protocolVersion(ProtocolVersion.RESP3)
                .autoReconnect(false)
                .timeoutOptions(TimeoutOptions.create())
                .build());
        client.addListener(new RedisConnectionStateListener() {
            @Override
            public void onRedisDisconnected(RedisChannelHandler<?, ?> connection) {
                onFailure.accept(new BenchException("The Redis server closed a connection."));
            }
        });
    }

    /** Runs a {@link Worker} on Redis. The setting is the URL. */
    public static void main(String[] args) {
        Worker.run(RedisBus::new, args);
    }

    @Override
    public void echo(String subject) {
        var connection = client.connectPubSub(ByteArrayCodec.INSTANCE);
        byte[] replies = (subject + ".reply").getBytes(UTF_8);
        listen(connection, subject, payload -> connection.async().publish(replies, payload));
    }

    @Override
    public Requester requester(String subject, Sink replies) {
        var connection = client.connectPubSub(ByteArrayCodec.INSTANCE);
        byte[] channel = subject.getBytes(UTF_8);
        listen(connection, subject + ".reply", replies::accept);
        return (content, stamp) -> connection.async().publish(channel, content.array(stamp));
    }

    @Override
    public void subscribe(String subject, List<Sink> sinks) {
        sinks.forEach(sink -> listen(client.connectPubSub(ByteArrayCodec.INSTANCE), subject, sink::accept));
    }

    /** One batch is made while the one before is on its way. */
    @Override
    public void stream(String subject, int subscribers, NumberedStream stream) {
        if (pipeline == null) {
            pipeline = client.connect(ByteArrayCodec.INSTANCE);
            pipeline.setAutoFlushCommands(false);
        }
        RedisAsyncCommands<byte[], byte[]> commands = pipeline.async();
        byte[] channel = subject.getBytes(UTF_8);
        int batch = Math.clamp(BATCH_BYTES / stream.content().size(), 1, BATCH_MESSAGES);
        CompletableFuture<Long> last = CompletableFuture.completedFuture(0L);
        while (stream.hasNext()) {
            CompletableFuture<Long> before = last;
            for (int i = 0; i < batch && stream.hasNext(); i++) {
                last = commands.publish(channel, stream.next()).toCompletableFuture();
            }
            pipeline.flushCommands();
            before.join();
        }
        last.join();
    }

    @Override
    public void close() {
        client.shutdown(Duration.ZERO, Duration.ofSeconds(1));
    }

    private static void listen(
            StatefulRedisPubSubConnection<byte[], byte[]> connection, String channel, Consumer<byte[]> handler) {
        connection.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(byte[] from, byte[] payload) {
                handler.accept(payload);
            }
        });
        connection.sync().subscribe(channel.getBytes(UTF_8));
    }
}
