package dev.weft.benchmarks.peers;

import io.aeron.Aeron;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.agrona.CloseHelper;
import org.agrona.concurrent.AgentInvoker;
import org.jspecify.annotations.Nullable;

/**
 * An Aeron client and the one thread that spins for it. For UDP that thread also runs the process's media driver, since
 * threads of the driver's own would have no core to spin on. For IPC the driver is off the data path and has a thread.
 */
final class AeronLoop implements AutoCloseable {
    /** The processes are stopped for minutes while other cases run. */
    private static final long NEVER_NS = TimeUnit.DAYS.toNanos(1);

    private static final int SOCKET_BYTES = 2 << 20;
    private static final int FRAGMENT_LIMIT = 256;

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final @Nullable MediaDriver driver;
    private final @Nullable AgentInvoker driverWork;
    private final Aeron aeron;
    private final Thread thread;
    private Polled[] polled = {};
    private volatile boolean closed;

    private record Polled(Subscription subscription, FragmentHandler handler) {}

    /** Without a driver of its own, it waits for the other process's. */
    AeronLoop(String directory, boolean udp, boolean ownDriver, Consumer<Throwable> onFailure) {
        driver = ownDriver ? MediaDriver.launch(driverSettings(directory, udp).errorHandler(onFailure::accept)) : null;
        driverWork = udp && driver != null ? driver.sharedAgentInvoker() : null;
        aeron = Aeron.connect(new Aeron.Context()
                .aeronDirectoryName(directory)
                .driverTimeoutMs(TimeUnit.NANOSECONDS.toMillis(NEVER_NS))
                .preTouchMappedMemory(true)
                .driverAgentInvoker(driverWork)
                .useConductorAgentInvoker(udp)
                .errorHandler(onFailure::accept));
        thread = Thread.ofPlatform()
                .name("aeron-poll")
                .daemon()
                .uncaughtExceptionHandler((_, e) -> onFailure.accept(e))
                .unstarted(this::spin);
    }

    private static MediaDriver.Context driverSettings(String directory, boolean udp) {
        return new MediaDriver.Context()
                .aeronDirectoryName(directory)
                .threadingMode(udp ? ThreadingMode.INVOKER : ThreadingMode.SHARED)
                .termBufferSparseFile(false)
                .socketRcvbufLength(SOCKET_BYTES)
                .socketSndbufLength(SOCKET_BYTES)
                .initialWindowLength(SOCKET_BYTES)
                .clientLivenessTimeoutNs(NEVER_NS)
                .imageLivenessTimeoutNs(NEVER_NS)
                .publicationConnectionTimeoutNs(NEVER_NS)
                .untetheredWindowLimitTimeoutNs(NEVER_NS)
                .publicationUnblockTimeoutNs(NEVER_NS + 1);
    }

    void start() {
        thread.start();
    }

    /** Runs a task on the spinning thread, and waits for it. */
    <T> T call(Function<Aeron, T> task) {
        return CompletableFuture.supplyAsync(() -> task.apply(aeron), tasks::add)
                .join();
    }

    void subscribe(String channel, int stream, FragmentHandler handler) {
        call(client -> {
            polled = Arrays.copyOf(polled, polled.length + 1);
            polled[polled.length - 1] = new Polled(client.addSubscription(channel, stream), handler);
            return polled;
        });
    }

    /** Lets the driver send and receive. Whoever keeps the spinning thread from its loop calls this. */
    void drive() {
        if (driverWork != null && thread.equals(Thread.currentThread())) {
            driverWork.invoke();
        }
    }

    @Override
    public void close() {
        closed = true;
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        CloseHelper.quietCloseAll(aeron, driver);
    }

    private void spin() {
        while (!closed) {
            turn();
        }
    }

    private void turn() {
        int work = 0;
        if (driverWork != null) {
            work = driverWork.invoke();
        }
        for (Polled each : polled) {
            work += each.subscription.poll(each.handler, FRAGMENT_LIMIT);
        }
        if (work == 0) {
            if (driverWork != null) {
                aeron.conductorAgentInvoker().invoke();
            }
            Runnable task = tasks.poll();
            if (task != null) {
                task.run();
            }
            Thread.onSpinWait();
        }
    }
}
