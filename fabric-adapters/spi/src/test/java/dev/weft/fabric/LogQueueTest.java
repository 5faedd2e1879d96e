package dev.weft.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class LogQueueTest {
    private final BlockingQueue<String> written = new LinkedBlockingQueue<>();

    @Test
    void aBlockedLogKeepsItsFirstLinesInOrderAndThenSaysHowManyItLacks() throws InterruptedException {
        var blocked = new CountDownLatch(1);
        var reader = new Semaphore(0);
        try (LogQueue queue = LogQueue.start(written::add)) {
            queue.add(() -> {
                blocked.countDown();
                reader.acquireUninterruptibly();
            });
            blocked.await();
            IntStream.range(0, LogQueue.CAPACITY + 77).forEach(n -> queue.add(() -> written.add("line " + n)));

            reader.release();

            for (int n = 0; n < LogQueue.CAPACITY; n++) {
                assertThat(written.take()).isEqualTo("line " + n);
            }
            assertThat(written.take()).startsWith("77 log lines were dropped");
        }
    }

    @Test
    void aLogThatThrowsLosesThatLineOnly() throws InterruptedException {
        try (LogQueue queue = LogQueue.start(written::add)) {
            queue.add(() -> {
                throw new IllegalStateException("on purpose");
            });
            assertThat(written.take()).startsWith("1 log lines were dropped");
            queue.add(() -> written.add("next"));
            assertThat(written.take()).isEqualTo("next");
        }
    }

    @Test
    void onlyAStepAndItsThreadsLogThroughTheQueue() throws InterruptedException {
        Logger host = Logger.getLogger(LogQueueTest.class.getName());
        host.setFilter(entry -> !written.add(Thread.currentThread().getName()));
        Runnable warn = () -> Loggers.of(LogQueueTest.class).log(System.Logger.Level.WARNING, "Odd");
        List<String> writers = new ArrayList<>();
        try (LogQueue queue = Loggers.startQueue()) {
            Thread child = Loggers.through(queue, () -> {
                warn.run();
                return new Thread(warn);
            });
            writers.add(written.take());
            child.start();
            writers.add(written.take());
            warn.run();
            writers.add(written.take());
        } finally {
            host.setFilter(null);
        }

        assertThat(writers)
                .containsExactly("weft-log", "weft-log", Thread.currentThread().getName());
    }
}
