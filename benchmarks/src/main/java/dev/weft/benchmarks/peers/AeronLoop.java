package dev.weft.benchmarks.peers;

import dev.weft.harness.bench.Spinner;
import io.aeron.Aeron;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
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

    private final @Nullable MediaDriver driver;
    private final @Nullable AgentInvoker driverWork;
    private final Aeron aeron;
    private final Spinner spinner;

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
        spinner = new Spinner(onFailure);
        if (driverWork != null) {
            AgentInvoker conductor = aeron.conductorAgentInvoker();
            AgentInvoker work = driverWork;
            spinner.add(() -> work.invoke() + conductor.invoke());
        }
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

    /** Runs a task on the spinning thread, and waits for it. */
    <T> T call(Function<Aeron, T> task) {
        return spinner.call(() -> task.apply(aeron));
    }

    void subscribe(String channel, int stream, FragmentHandler handler) {
        Subscription subscription = call(client -> client.addSubscription(channel, stream));
        spinner.add(() -> subscription.poll(handler, FRAGMENT_LIMIT));
    }

    /** Lets the driver send and receive. Whoever keeps the spinning thread from its loop calls this. */
    void drive() {
        if (driverWork != null && spinner.isCurrentThread()) {
            driverWork.invoke();
        }
    }

    @Override
    public void close() {
        spinner.close();
        CloseHelper.quietCloseAll(aeron, driver);
    }
}
