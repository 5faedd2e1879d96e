package dev.weft.benchmarks.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Kafka's topics, each of one partition, with clients that are set for throughput. A subject is a key. */
final class KafkaLog implements Log {
    /** Enough for five full batches, which is what the producer has on their way. */
    private static final int IN_FLIGHT = 16_384;

    private static final List<Header> HEADERS = Messages.HEADERS.entrySet().stream()
            .<Header>map(each -> new RecordHeader(each.getKey(), each.getValue().getBytes(UTF_8)))
            .toList();

    private final Map<Load, TopicPartition> partitions = new EnumMap<>(Load.class);
    private final Admin admin;
    private final KafkaProducer<String, byte[]> producer;
    private final KafkaConsumer<String, byte[]> consumer;
    private int topics;

    KafkaLog(String address) {
        admin = Admin.create(Map.of("bootstrap.servers", address));
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", address, "batch.size", 512 << 10, "linger.ms", 5, "send.buffer.bytes", -1),
                new StringSerializer(),
                new ByteArraySerializer());
        consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers", address,
                        "max.poll.records", 2000,
                        "fetch.max.wait.ms", 10,
                        "receive.buffer.bytes", -1),
                new StringDeserializer(),
                new ByteArrayDeserializer());
    }

    /** Each topic has a new name, since Kafka deletes in the background. */
    @Override
    public void create(Load load) throws Exception {
        String topic = load.stream() + "-" + ++topics;
        admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get();
        partitions.put(load, new TopicPartition(topic, 0));
        // So that no pass waits for the partition's leader, or to hear of it.
        Log.require("A new topic's end", 0, written(load));
        producer.partitionsFor(topic);
    }

    @Override
    public void remove(Load load) throws Exception {
        admin.deleteTopics(List.of(partition(load).topic())).all().get();
    }

    @Override
    public void write(Load load, int count, int window) throws Exception {
        var messages = new Messages(load.stream(), Messages.SUBJECTS);
        String topic = partition(load).topic();
        Log.inFlight(
                count,
                IN_FLIGHT,
                number -> producer.send(new ProducerRecord<>(
                        topic, null, messages.subject(number), Messages.CONTENT.array(number), HEADERS)),
                (stored, number) -> Log.require("The offset", number - 1, stored.offset()));
    }

    @Override
    public long written(Load load) {
        TopicPartition partition = partition(load);
        return Objects.requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
    }

    @Override
    public long read(Load load, int count) throws Exception {
        var arrivals = new Arrivals(count);
        long startNs = System.nanoTime();
        consumer.assign(List.of(partition(load)));
        consumer.seek(partition(load), 0);
        while (!arrivals.isOver() && System.nanoTime() - startNs < TimeUnit.SECONDS.toNanos(LIMIT_S)) {
            for (ConsumerRecord<String, byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
                byte[] tenant =
                        record.headers().lastHeader(Messages.READ_HEADER).value();
                arrivals.accept(record.offset() + 1, new String(tenant, UTF_8), record.value());
            }
        }
        arrivals.await(0);
        long tookNs = System.nanoTime() - startNs;
        consumer.unsubscribe();
        return tookNs;
    }

    private TopicPartition partition(Load load) {
        return Objects.requireNonNull(partitions.get(load));
    }
}
