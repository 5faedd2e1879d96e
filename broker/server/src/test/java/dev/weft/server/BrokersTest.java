package dev.weft.server;

import static dev.weft.server.BrokerServerTest.get;
import static dev.weft.server.ServerSettingsTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import dev.weft.client.Messages;
import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;

/** A main broker and a partition in one process. */
@Timeout(120)
class BrokersTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final LoggerContext loggers = (LoggerContext) LoggerFactory.getILoggerFactory();

    @TempDir
    Path directory;

    @AfterEach
    void removeTheFault() {
        loggers.resetTurboFilterList();
    }

    @Test
    void aStuckBrokerStopsNeitherThePartitionNorItsDrainNorTheProbes() throws Exception {
        var stuck = new Semaphore(0);
        try (BrokerServer server = BrokerServer.start(settings("http: '127.0.0.1:0'"))) {
            await().atMost(PATIENCE).until(() -> get(server, "health/readiness").statusCode() == 200);
            assertThat(get(server, "prometheus").body().lines().filter(line -> line.startsWith("weft_")))
                    .allMatch(line -> line.contains("partition=\""))
                    .contains(
                            "weft_memory_budget_bytes{partition=\"default\"} 3.3554432E7",
                            "weft_memory_budget_bytes{partition=\"shop\"} 1.6777216E7");
            CompletableFuture<Void> closed;
            try {
                provoke("main", stuck::acquireUninterruptibly);
                await().atMost(PATIENCE).until(stuck::hasQueuedThreads);
                try (Weft weft = Weft.connect(url("main-shop"))) {
                    Messages messages = weft.subscribe("a");
                    var first = messages.next().toFuture();
                    messages.active().then(weft.publish("a", new byte[1])).block();
                    assertThat(first).succeedsWithin(PATIENCE);
                }

                closed = inBackground(server::close);

                await().atMost(PATIENCE).until(() -> Files.notExists(socket("main-shop")));
                assertThat(get(server, "health/readiness").statusCode()).isEqualTo(503);
                assertThat(get(server, "health/liveness").body())
                        .contains("partition-shop")
                        .doesNotContain("DOWN");
                assertThat(closed).isNotDone();
            } finally {
                stuck.release(Integer.MAX_VALUE);
            }
            assertThat(closed).succeedsWithin(PATIENCE);
        }
    }

    @Test
    void aPartitionThatFailsEndsTheRest() throws Exception {
        Map<String, String> flags = flags("name: a");
        var running = inBackground(() -> BrokerServer.run(flags, Map.of()));
        await().atMost(PATIENCE).until(() -> Files.exists(socket("main-shop")));

        provoke("main-shop", () -> {
            throw new AssertionError("on purpose");
        });

        assertThat(running)
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .withMessageContainingAll("Partition shop failed", "on purpose");
        assertThat(socket("main")).doesNotExist();
    }

    @Test
    void aPartitionThatCannotStartLeavesNothingRunning() throws IOException {
        Files.createDirectories(directory.resolve("main-shop/weft.lock"));

        assertRefused(() -> BrokerServer.start(settings("name: a")), "Partition shop", "weft.lock");
        assertThat(socket("main")).doesNotExist();
    }

    @Test
    void budgetsThatFitTheHeapOnlyOneByOneAreRefused() {
        long half = Runtime.getRuntime().maxMemory() / 2;
        String two = "partitions.b.memory-budget: %d, partitions.c.memory-budget: %1$d".formatted(half);

        assertRefused(() -> BrokerServer.start(settings(two)), "add up", "-Xmx");
    }

    @Test
    void aDirectoryThatExistsMustHaveTheGroupAndPassItOn() throws IOException {
        Path main = Files.createDirectory(directory.resolve("main"));
        int group = (Integer) Files.getAttribute(main, "unix:gid");
        Files.setAttribute(main, "unix:mode", 0770);

        assertRefused(
                () -> BrokerServer.start(settings("group: " + (group + 1))), "belongs to", "chgrp " + (group + 1));
        assertRefused(() -> BrokerServer.start(settings("group: " + group)), "mode 770", "chmod 2770");
        assertRefused(() -> BrokerServer.start(settings("group: no-such-group")), "no Unix group 'no-such-group'");
    }

    /** Makes a broker's thread run into a fault. Sent one client more than it takes, it asks whether warnings are logged. */
    private void provoke(String broker, Runnable fault) throws InterruptedException {
        var reached = new CountDownLatch(1);
        loggers.addTurboFilter(new TurboFilter() {
            @Override
            public FilterReply decide(
                    Marker marker, Logger logger, Level level, String text, Object[] values, Throwable error) {
                if (logger.getName().equals("dev.weft.broker.internal.Admission") && level.equals(Level.WARN)) {
                    reached.countDown();
                    fault.run();
                }
                return FilterReply.NEUTRAL;
            }
        });
        var options = WeftOptions.defaults().withUrls(url(broker)).withReconnectLimit(Duration.ZERO);
        var _ = inBackground(() -> {
            try (Weft _ = Weft.connect(options);
                    Weft _ = Weft.connect(options)) {
                throw new AssertionError("Both clients got in");
            }
        });
        reached.await();
    }

    private static CompletableFuture<Void> inBackground(Runnable task) {
        return CompletableFuture.runAsync(task, Thread.ofPlatform().daemon()::start);
    }

    private String url(String name) {
        return "ipc://" + directory.resolve(name);
    }

    private Path socket(String name) {
        return directory.resolve(name).resolve("weft.sock");
    }

    private ServerSettings settings(String more) throws IOException {
        return ServerSettings.resolve(flags(more), Map.of());
    }

    private Map<String, String> flags(String more) throws IOException {
        Path file = Files.writeString(directory.resolve("weft.yaml"), """
                weft: {dir: %s/main, memory-budget: 32MiB, max-clients: 1, %s}
                weft.partitions.shop: {memory-budget: 16MiB, max-clients: 1}
                """.formatted(directory, more));
        return Map.of("config", file.toString());
    }
}
