package dev.weft.fabric.aeron;

import dev.weft.fabric.Link;
import dev.weft.fabric.Platform;
import io.aeron.CncFileDescriptor;
import io.aeron.DriverProxy;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.protocol.DataHeaderFlyweight;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.agrona.IoUtil;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.CachedNanoClock;
import org.agrona.concurrent.SystemEpochClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.errors.DistinctErrorLog;
import org.agrona.concurrent.ringbuffer.ManyToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;

/**
 * Aeron's media driver, with no thread. It runs only to move writers' limits, and in ticks while links come and go.
 * This is the only class that needs the driver's jar.
 */
final class EmbeddedDriver implements AutoCloseable {
    private static final long TICK_NS = TimeUnit.MILLISECONDS.toNanos(10);

    /** The driver takes a log through one state a tick on its way to deletion. */
    private static final int TICKS_TO_SETTLE = 8;

    private static final long STUCK_NS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int MAX_CYCLES_AT_ONCE = 32;
    private static final int SYSTEM_COUNTERS_LENGTH = 64 * 1024;
    private static final int ERROR_LOG_LENGTH = 256 * 1024;

    private final CachedNanoClock clock = new CachedNanoClock();
    private final MediaDriver driver;
    private final AgentInvoker invoker;
    private final MappedByteBuffer controlFile;
    private final RingBuffer commands;
    private int ticksLeft;
    private long nextTickNs;
    private long commandPosition;
    private long stuckForNs;

    EmbeddedDriver(Layout layout) throws IOException {
        driver = MediaDriver.launch(settings(layout));
        invoker = driver.sharedAgentInvoker();
        try {
            // Only Linux is known to keep a mapping good while its file is cut and grown, and only there is it memory.
            if (Platform.current() == Platform.LINUX) {
                shrinkControlFile(driver.context());
            }
            try (var files = Files.walk(layout.driver())) {
                for (Path file : files.toList()) {
                    Layout.shareWithGroup(file);
                }
            }
            controlFile = IoUtil.mapExistingFile(driver.context().cncFile(), "control file");
        } catch (IOException | RuntimeException e) {
            driver.close();
            throw e;
        }
        commands = new ManyToOneRingBuffer(CncFileDescriptor.createToDriverBuffer(
                controlFile, CncFileDescriptor.createMetaDataBuffer(controlFile)));
    }

    /** Logs are named by ids, and the older driver still deletes its own by name. */
    void takeIdsAfter(EmbeddedDriver older) {
        commands.buffer()
                .getAndAddLong(
                        commands.capacity() + RingBufferDescriptor.CORRELATION_COUNTER_OFFSET,
                        older.commands.nextCorrelationId());
    }

    /** Moves each writer's limit after its reader. No timer fires, so no log or counter goes away. */
    void advanceLimits() {
        invoker.invoke();
    }

    /** Carries out the commands that wait. */
    void serve() {
        int cycles = 0;
        while (invoker.invoke() > 0 && cycles < MAX_CYCLES_AT_ONCE) {
            cycles++;
        }
    }

    /** Renews the heartbeat that a new Aeron client checks, and keeps the timers that delete logs going for a while. */
    void stayAwake(long nowNs) {
        commands.consumerHeartbeatTime(SystemEpochClock.INSTANCE.time());
        if (ticksLeft == 0) {
            nextTickNs = nowNs;
        }
        ticksLeft = TICKS_TO_SETTLE;
    }

    /** Frees what an Aeron client held, as its own farewell would have. */
    void evict(long clientId) {
        new DriverProxy(commands, clientId).clientClose();
    }

    /**
     * Runs the timers if a tick is due.
     *
     * @param commandsUnderWay whether a live client may be half-way through writing a command
     */
    void poll(long nowNs, boolean commandsUnderWay) {
        if (ticksLeft > 0 && nowNs - nextTickNs >= 0) {
            nextTickNs = nowNs + TICK_NS;
            ticksLeft--;
            clock.advance(TICK_NS + 1);
            serve();
            skipAbandonedCommand(commandsUnderWay);
        }
    }

    long idleLimitNs(long nowNs) {
        return ticksLeft == 0 ? Long.MAX_VALUE : Math.max(0, nextTickNs - nowNs);
    }

    @Override
    public void close() {
        IoUtil.unmap(controlFile);
        driver.close();
    }

    /** All clients share one queue of commands, which one that is killed while it writes would block for good. */
    private void skipAbandonedCommand(boolean commandsUnderWay) {
        boolean waiting = commands.size() > 0;
        boolean stuck = waiting && !commandsUnderWay && commands.consumerPosition() == commandPosition;
        commandPosition = commands.consumerPosition();
        stuckForNs = stuck ? stuckForNs + TICK_NS : 0;
        if (stuckForNs >= STUCK_NS) {
            commands.unblock();
        }
        if (waiting) {
            ticksLeft = TICKS_TO_SETTLE;
        }
    }

    private MediaDriver.Context settings(Layout layout) {
        var errors = new UnsafeBuffer(ByteBuffer.allocateDirect(ERROR_LOG_LENGTH));
        return new MediaDriver.Context()
                .aeronDirectoryName(layout.driver().toString())
                .threadingMode(ThreadingMode.INVOKER)
                .asyncTaskExecutorThreads(0)
                .nanoClock(clock)
                .timerIntervalNs(TICK_NS)
                .clientLivenessTimeoutNs(Streams.NEVER_NS)
                .publicationUnblockTimeoutNs(Streams.NEVER_NS + 1)
                .ipcTermBufferLength(SharedMemory.TERM_LENGTH)
                .ipcMtuLength(Link.MAX_FRAME_LENGTH + DataHeaderFlyweight.HEADER_LENGTH)
                .termBufferSparseFile(false)
                .performStorageChecks(true)
                .lowStorageWarningThreshold(0)
                .errorLog(new DistinctErrorLog(errors, SystemEpochClock.INSTANCE))
                .errorHandler(e -> Problems.log("The media driver at " + layout + " failed", e));
    }

    /**
     * Gives back the 44 MiB of the control file that are meant for counters and errors. A new link takes a page or two
     * again for its counters, just after the check of free space.
     */
    private static void shrinkControlFile(MediaDriver.Context context) throws IOException {
        byte[] values = new byte[SYSTEM_COUNTERS_LENGTH];
        context.countersValuesBuffer().getBytes(0, values);
        try (var file = new RandomAccessFile(context.cncFile(), "rw")) {
            long length = file.length();
            file.setLength((long) CncFileDescriptor.META_DATA_LENGTH
                    + context.conductorBufferLength()
                    + context.toClientsBufferLength()
                    + SYSTEM_COUNTERS_LENGTH);
            file.setLength(length);
        }
        context.countersValuesBuffer().putBytes(0, values);
    }
}
