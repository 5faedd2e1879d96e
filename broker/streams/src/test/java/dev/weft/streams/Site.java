package dev.weft.streams;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricUrl;
import dev.weft.streams.disk.Disk;
import dev.weft.streams.disk.RealDisk;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import org.agrona.concurrent.EpochClock;

/** A real broker with a store, which a test can stop and start again. Its clients are closed with it. */
final class Site implements AutoCloseable {
    static final Duration LIMIT = Duration.ofSeconds(45);

    final Path data;
    final Path sharedMemory;
    UnaryOperator<BrokerSettings> change = UnaryOperator.identity();
    Disk disk = new RealDisk();
    EpochClock clock = System::currentTimeMillis;
    List<String> replicas = List.of();
    int self;
    Broker broker;
    StreamStore store;

    private final List<Weft> clients = new ArrayList<>();

    Site(Path data) throws IOException {
        this.data = data;
        Path shm = Path.of("/dev/shm");
        sharedMemory = Files.isWritable(shm)
                ? Files.createTempDirectory(shm, "weft-streams")
                : Files.createTempDirectory("weft-streams");
    }

    Site start() {
        startBroker();
        startStore();
        return this;
    }

    void startBroker() {
        BrokerSettings settings =
                change.apply(BrokerSettings.named(data.getFileName().toString())
                        .withMaxMessage(4 << 20)
                        .withMemoryBudget(64 << 20));
        broker = Broker.start(
                settings.withListen(Stream.concat(Stream.of(FabricUrl.parse(url())), settings.listen().stream())
                        .toList()));
    }

    void startStore() {
        store = StreamStore.start(
                broker, new StoreSettings(data, sharedMemory.resolve("streams"), replicas, self, 1 << 20), disk, clock);
    }

    void stopStore() {
        if (store != null) {
            store.close();
            store = null;
        }
    }

    void stop() {
        stopStore();
        if (broker != null) {
            broker.close();
            broker = null;
        }
    }

    String url() {
        return "ipc://" + sharedMemory;
    }

    Weft connect() {
        return connect(WeftOptions.defaults());
    }

    Weft connect(WeftOptions options) {
        clients.add(Weft.connect(options.withUrls(url()).withCloseTimeout(Duration.ofSeconds(2))));
        return clients.get(clients.size() - 1);
    }

    StoreStatus status() {
        return store.status().toCompletableFuture().join();
    }

    /** The store may delete files meanwhile. */
    List<Path> segments() {
        return filesIn(data.toFile())
                .filter(file -> file.getName().matches("[0-9]+\\.log"))
                .map(File::toPath)
                .sorted()
                .toList();
    }

    private static Stream<File> filesIn(File place) {
        File[] entries = place.listFiles();
        return entries == null ? Stream.of(place) : Stream.of(entries).flatMap(Site::filesIn);
    }

    /** Changes one bit of the stored message that has this text, and returns its file. */
    Path flipBitIn(String text) throws IOException {
        return flipBitIn(text, segments());
    }

    Path flipBitIn(String text, List<Path> files) throws IOException {
        for (Path each : files) {
            int at = new String(Files.readAllBytes(each), StandardCharsets.ISO_8859_1).indexOf(text);
            if (at >= 0) {
                try (FileChannel file = FileChannel.open(each, StandardOpenOption.WRITE)) {
                    file.write(ByteBuffer.wrap(new byte[] {(byte) (text.charAt(0) ^ 1)}), at);
                }
                return each;
            }
        }
        throw new AssertionError("No file has " + text);
    }

    List<Path> journal() {
        return List.of(data.resolve("journal/entries.0"), data.resolve("journal/entries.1"));
    }

    @Override
    public void close() {
        CloseHelper.quietCloseAll(clients);
        stop();
        IoUtil.delete(sharedMemory.toFile(), true);
    }
}
