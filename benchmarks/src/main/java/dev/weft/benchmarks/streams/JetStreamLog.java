package dev.weft.benchmarks.streams;

import io.nats.client.Connection;
import io.nats.client.ConsumeOptions;
import io.nats.client.ConsumerContext;
import io.nats.client.JetStream;
import io.nats.client.JetStreamApiException;
import io.nats.client.Message;
import io.nats.client.MessageConsumer;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ClusterInfo;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.api.KeyValueConfiguration;
import io.nats.client.api.OrderedConsumerConfiguration;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.api.StreamInfo;
import io.nats.client.api.StreamState;
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * JetStream's streams and buckets, in files. The key-value calls of jnats block, so their requests are sent through its asynchronous
 * calls here.
 */
final class JetStreamLog implements Log {
    private static final int PULL = 4096;
    private static final int MAX_UNACKNOWLEDGED = 65_536;

    private final Map<String, Connection> connections = new HashMap<>();
    private final int replicas;
    private Connection connection;

    /** The URLs are by the names of their servers. */
    JetStreamLog(Map<String, String> urls, int replicas) throws IOException, InterruptedException {
        this.replicas = replicas;
        for (var each : urls.entrySet()) {
            connections.put(
                    each.getKey(),
                    Nats.connect(Options.builder()
                            .server(each.getValue())
                            .noReconnect()
                            .bufferSize(1 << 20)
                            .maxMessagesInOutgoingQueue(MAX_UNACKNOWLEDGED)
                            .build()));
        }
        connection = connections.values().iterator().next();
    }

    @Override
    public void create(Load load) throws Exception {
        long startNs = System.nanoTime();
        while (true) {
            try {
                add(load);
                ClusterInfo cluster = info(load).getClusterInfo();
                if (replicas > 1) {
                    connection = Objects.requireNonNull(
                            connections.get(Objects.requireNonNull(cluster).getLeader()));
                }
                return;
            } catch (IOException | JetStreamApiException e) {
                // A new cluster refuses until it has chosen its leader.
                if (replicas == 1 || System.nanoTime() - startNs > TimeUnit.SECONDS.toNanos(LIMIT_S)) {
                    throw e;
                }
                Thread.sleep(100);
            }
        }
    }

    @Override
    public void remove(Load load) throws IOException, JetStreamApiException {
        connection.jetStreamManagement().deleteStream(name(load));
    }

    @Override
    public void write(Load load, int count, int window) throws Exception {
        var messages = new Messages(prefix(load), Messages.SUBJECTS);
        JetStream stream = connection.jetStream();
        var headers = new Headers();
        if (!load.isKeyValue()) {
            Messages.HEADERS.forEach(headers::put);
        }
        var shared = new Headers(headers, true);
        Log.inFlight(
                count,
                window,
                number -> stream.publishAsync(messages.subject(number), shared, Messages.CONTENT.array(number)),
                (ack, number) -> Log.require("The sequence number", number, ack.getSeqno()));
    }

    @Override
    public long written(Load load) throws IOException, JetStreamApiException {
        StreamState state = info(load).getStreamState();
        return load.isKeyValue() ? state.getLastSequence() : state.getMsgCount();
    }

    @Override
    public long read(Load load, int count) throws Exception {
        return switch (load) {
            case KV_GET -> getValues(load, count);
            case REPLAY -> replay(load, count);
            default -> consume(load, count);
        };
    }

    private long consume(Load load, int count) throws Exception {
        var arrivals = new Arrivals(count);
        long startNs = System.nanoTime();
        ConsumerContext consumer = connection
                .getStreamContext(name(load))
                .createOrUpdateConsumer(ConsumerConfiguration.builder()
                        .durable("bench")
                        .ackPolicy(AckPolicy.Explicit)
                        .maxAckPending(MAX_UNACKNOWLEDGED)
                        .build());
        MessageConsumer member = consumer.consume(pulls(), message -> {
            accept(arrivals, message);
            message.ack();
        });
        arrivals.await(LIMIT_S);
        Log.awaitSettled(() -> {
            ConsumerInfo info = consumer.getConsumerInfo();
            return info.getNumPending() + info.getNumAckPending();
        });
        long tookNs = System.nanoTime() - startNs;
        member.close();
        connection.jetStreamManagement().deleteConsumer(name(load), "bench");
        return tookNs;
    }

    /** An ordered consumer needs no acknowledgements. */
    private long replay(Load load, int count) throws Exception {
        var arrivals = new Arrivals(count);
        long startNs = System.nanoTime();
        MessageConsumer reader = connection
                .getStreamContext(name(load))
                .createOrderedConsumer(new OrderedConsumerConfiguration())
                .consume(pulls(), message -> accept(arrivals, message));
        arrivals.await(LIMIT_S);
        long tookNs = System.nanoTime() - startNs;
        reader.close();
        return tookNs;
    }

    private long getValues(Load load, int count) throws Exception {
        var requests = new Messages("$JS.API.DIRECT.GET." + name(load) + "." + prefix(load), Messages.SUBJECTS);
        long startNs = System.nanoTime();
        Log.inFlight(
                count,
                load.window,
                number -> connection.request(requests.subject(number), null),
                (reply, number) -> Log.requireValue(number, reply.getData()));
        return System.nanoTime() - startNs;
    }

    private void add(Load load) throws IOException, JetStreamApiException {
        if (load.isKeyValue()) {
            connection
                    .keyValueManagement()
                    .create(KeyValueConfiguration.builder()
                            .name(load.stream())
                            .storageType(StorageType.File)
                            .build());
        } else {
            connection
                    .jetStreamManagement()
                    .addStream(StreamConfiguration.builder()
                            .name(name(load))
                            .subjects(prefix(load) + ".*")
                            .storageType(StorageType.File)
                            .replicas(replicas)
                            .build());
        }
    }

    private StreamInfo info(Load load) throws IOException, JetStreamApiException {
        return connection.jetStreamManagement().getStreamInfo(name(load));
    }

    private static ConsumeOptions pulls() {
        return ConsumeOptions.builder().batchSize(PULL).build();
    }

    /** The sequence number is left unread, since jnats would parse it from text. */
    private static void accept(Arrivals arrivals, Message message) {
        arrivals.accept(0, message.getHeaders().getFirst(Messages.READ_HEADER), message.getData());
    }

    private static String name(Load load) {
        return load.isKeyValue() ? "KV_" + load.stream() : load.stream();
    }

    private static String prefix(Load load) {
        return load.isKeyValue() ? "$KV." + load.stream() + "." + load.stream() : load.stream();
    }
}
