package dev.weft.benchmarks.peers;

import dev.weft.harness.bench.BenchException;
import dev.weft.harness.bench.Jvm;
import dev.weft.harness.bench.MessageSet;
import dev.weft.harness.bench.NumberedStream;
import dev.weft.harness.bench.ServiceBus;
import dev.weft.harness.bench.Sink;
import dev.weft.harness.bench.Spinner;
import dev.weft.harness.bench.Traffic;
import dev.weft.harness.bench.Worker;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.queue.rollcycles.TestRollCycles;
import net.openhft.chronicle.wire.DocumentContext;

/**
 * Chronicle Queue in shared memory, with raw bytes and a spinning reader. It has no subjects, groups or back pressure: a
 * subject and headers are fields of a record, and a round trip takes two queues. Files roll each second, and the reader
 * deletes those that it has read.
 */
public final class ChronicleBus implements ServiceBus {
    private static final String EVENTS = "events";

    private final Map<String, ChronicleQueue> writtenQueues = new ConcurrentHashMap<>();
    private final Path directory;
    private final Spinner spinner;
    private final ExcerptAppender events;

    private ChronicleBus(List<String> settings, Consumer<Throwable> onFailure) {
        directory = Path.of(settings.getFirst());
        spinner = new Spinner(onFailure);
        events = appender(EVENTS);
    }

    /** Runs a {@link Worker} on Chronicle Queue. The setting is a directory for the queues. */
    public static void main(String[] args) {
        Worker.run(ChronicleBus::new, args);
    }

    /** With the parts of the JDK that Chronicle uses, and without its reports to its makers. */
    static List<String> program() {
        Stream<String> opens = Stream.of(
                        "java.lang", "java.lang.reflect", "java.io", "java.util", "sun.nio.ch", "jdk.internal.ref")
                .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED");
        Stream<String> quiet = Stream.of("-Dchronicle.analytics.disable=true", "-Dchronicle.announcer.disable=true");
        return Jvm.client(ChronicleBus.class, Stream.concat(opens, quiet).toList(), List.of());
    }

    @Override
    public void echo(String subject) {
        ExcerptAppender replies = appender(subject + ".reply");
        read(subject, record -> write(replies, rest(record)));
    }

    @Override
    public Requester requester(String subject, Sink replies) {
        read(subject + ".reply", record -> replies.accept(rest(record)));
        ExcerptAppender requests = appender(subject);
        return (content, stamp) -> write(requests, content.array(stamp));
    }

    @Override
    public void subscribe(String subject, List<Sink> sinks) {
        Sink only = sinks.getFirst();
        read(subject, record -> only.accept(rest(record)));
    }

    @Override
    public void stream(String subject, int subscribers, NumberedStream stream) {
        try (ExcerptAppender appender = appender(subject)) {
            stream.forEachRemaining(payload -> write(appender, payload));
        }
    }

    @Override
    public void receive(Traffic.Kind kind, String pattern, Handler handler) {
        var name = new StringBuilder();
        var skipped = new StringBuilder();
        read(EVENTS, record -> {
            String subject = Objects.requireNonNull(record.read8bit());
            String header = null;
            for (int left = record.readByte(); left > 0; left--) {
                record.read8bit(name);
                if (MessageSet.READ_HEADER.contentEquals(name)) {
                    header = record.read8bit();
                } else {
                    record.read8bit(skipped);
                }
            }
            handler.accept(subject, header, rest(record));
        });
    }

    /** Threads take turns at one appender, since with one each they would spin for the queue's lock. */
    @Override
    public synchronized void publish(MessageSet messages, long stamp) {
        byte[] payload = messages.payload(stamp);
        try (DocumentContext document = events.writingDocument()) {
            Bytes<?> record = bytes(document);
            record.write8bit(messages.subject(stamp)).writeByte((byte) messages.headers());
            for (int header = 0; header < messages.headers(); header++) {
                record.write8bit(messages.headerName(header)).write8bit(messages.headerValue(header, stamp));
            }
            record.write(payload);
        }
    }

    @Override
    public void request(MessageSet messages, long stamp, Consumer<byte[]> onReply) {
        throw new BenchException("Chronicle Queue cannot share requests among responders.");
    }

    /** A record can be read as soon as it is written. */
    @Override
    public void flush() {}

    @Override
    public void close() {
        spinner.close();
    }

    private SingleChronicleQueueBuilder queue(String name) {
        return SingleChronicleQueueBuilder.binary(directory.resolve(name)).rollCycle(TestRollCycles.TEST_SECONDLY);
    }

    /** It is used by one thread at a time, but not always the same. */
    private ExcerptAppender appender(String name) {
        ExcerptAppender appender =
                writtenQueues.computeIfAbsent(name, _ -> queue(name).build()).createAppender();
        appender.singleThreadedCheckDisabled(true);
        return appender;
    }

    private void read(String name, Consumer<Bytes<?>> handler) {
        ExcerptTailer tailer = spinner.call(() -> queue(name)
                .storeFileListener((_, file) -> deleteBefore(file))
                .build()
                .createTailer());
        spinner.add(() -> {
            try (DocumentContext document = tailer.readingDocument()) {
                if (!document.isPresent()) {
                    return 0;
                }
                handler.accept(bytes(document));
                return 1;
            }
        });
    }

    /** The file just read stays, since a writer may still look for its end. Names sort by time. */
    private static void deleteBefore(File read) {
        File[] older = read.getParentFile()
                .listFiles((_, name) -> name.endsWith(".cq4") && name.compareTo(read.getName()) < 0);
        Stream.of(older == null ? new File[0] : older).forEach(File::delete);
    }

    private static void write(ExcerptAppender appender, byte[] payload) {
        try (DocumentContext document = appender.writingDocument()) {
            bytes(document).write(payload);
        }
    }

    private static Bytes<?> bytes(DocumentContext document) {
        return Objects.requireNonNull(document.wire()).bytes();
    }

    private static byte[] rest(Bytes<?> record) {
        byte[] payload = new byte[(int) record.readRemaining()];
        record.read(payload);
        return payload;
    }
}
