package dev.weft.benchmarks.streams;

import dev.weft.harness.bench.BenchException;
import dev.weft.harness.bench.Content;
import io.nats.client.Connection;
import io.nats.client.Dispatcher;
import io.nats.client.JetStream;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamManagement;
import io.nats.client.JetStreamSubscription;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.PushSubscribeOptions;
import io.nats.client.api.PublishAck;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.impl.ErrorListenerLoggerImpl;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A JetStream stream in files, with the default settings. Its replay is an ordered consumer, which needs no acknowledgements. */
final class JetStreamLog implements Log {
    /** A little more than Weft's SDK has on its way. */
    private static final int IN_FLIGHT = 4096;

    private static final long LIMIT_S = 120;

    private final Content content = new Content(MESSAGE_BYTES);
    private final Connection connection;
    private final JetStream stream;
    private final JetStreamManagement management;

    JetStreamLog(String url) throws IOException, InterruptedException {
        connection = Nats.connect(Options.builder()
                .server(url)
                .noReconnect()
                .errorListener(new ErrorListenerLoggerImpl() {
                    @Override
                    public void flowControlProcessed(
                            Connection from,
                            JetStreamSubscription subscription,
                            String subject,
                            FlowControlSource source) {
                        // Routine, and logging it would slow the replay.
                    }
                })
                .bufferSize(1 << 20)
                .maxMessagesInOutgoingQueue(50_000)
                .build());
        stream = connection.jetStream();
        management = connection.jetStreamManagement();
    }

    @Override
    public void reset() throws IOException, JetStreamApiException {
        if (!management.getStreamNames().isEmpty()) {
            management.deleteStream("bench");
        }
        management.addStream(StreamConfiguration.builder()
                .name("bench")
                .subjects("bench")
                .storageType(StorageType.File)
                .build());
    }

    @Override
    public void publishPipelined(int count) {
        var open = new ArrayDeque<CompletableFuture<PublishAck>>();
        for (int sent = 0, acknowledged = 0; acknowledged < count; ) {
            if (sent < count && open.size() < IN_FLIGHT) {
                open.add(stream.publishAsync("bench", content.array(++sent)));
            } else {
                Log.require(++acknowledged, open.remove().join().getSeqno());
            }
        }
    }

    @Override
    public void publishOne(long sequence) throws IOException, JetStreamApiException {
        Log.require(sequence, stream.publish("bench", content.array(sequence)).getSeqno());
    }

    @Override
    public void replay(int count) throws Exception {
        var done = new CompletableFuture<Long>();
        long[] received = {0};
        Dispatcher dispatcher = connection.createDispatcher();
        dispatcher.setPendingLimits(0, 0);
        stream.subscribe(
                "bench",
                dispatcher,
                message -> {
                    try {
                        Log.require(++received[0], content.check(message.getData()));
                        if (received[0] == count) {
                            done.complete(received[0]);
                        }
                    } catch (BenchException e) {
                        done.completeExceptionally(e);
                    }
                },
                false,
                PushSubscribeOptions.builder().ordered(true).build());
        done.get(LIMIT_S, TimeUnit.SECONDS);
        connection.closeDispatcher(dispatcher);
    }

    @Override
    public void seek(long sequence) throws IOException, JetStreamApiException {
        Log.require(
                sequence,
                content.check(Objects.requireNonNull(
                        management.getMessage("bench", sequence).getData())));
    }
}
