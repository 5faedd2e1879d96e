package dev.weft.streams.cluster;

import io.aeron.Aeron;
import io.aeron.AeronCounters;
import io.aeron.ChannelUriStringBuilder;
import io.aeron.CommonContext;
import io.aeron.RethrowingErrorHandler;
import io.aeron.archive.Archive;
import io.aeron.archive.ArchiveThreadingMode;
import io.aeron.archive.client.AeronArchive;
import io.aeron.archive.codecs.SourceLocation;
import io.aeron.archive.status.RecordingPos;
import io.aeron.driver.MediaDriver;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.AgentTerminationException;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.NoOpLock;
import org.jspecify.annotations.Nullable;

/**
 * A member's media driver and archive. The archive has a thread, since it waits for the disk. The driver has none: the
 * member's thread runs it, and so does any thread that waits for it.
 */
final class ArchivingDriver implements AutoCloseable {
    /** Starts an engine on a log's files. */
    interface Launcher {
        ArchivingDriver launch(LogDirectory.Log log, Faults faults) throws IOException;
    }

    /** Syncs data and metadata. */
    static final int SYNC_LEVEL = 2;

    static final int SMALL_TERM = 64 * 1024;
    static final String IPC = "aeron:ipc?term-length=" + SMALL_TERM;
    static final String UDP = "aeron:udp?term-length=" + SMALL_TERM;

    private static final int MAX_CYCLES_AT_ONCE = 32;
    private static final long ARCHIVE_SLEEP_NS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long WAIT_STEP_NS = TimeUnit.MICROSECONDS.toNanos(200);
    private static final long WAIT_LIMIT_NS = TimeUnit.SECONDS.toNanos(20);

    private final Path sharedMemory;
    private final VirtualPorts ports;
    private final Faults faults;
    private final Doorbell doorbell;
    private final ReentrantLock driving = new ReentrantLock();
    private final List<AutoCloseable> parts = new ArrayList<>();
    private final IdleStrategy waiting = new Idling(this::await, () -> {});
    private final MediaDriver driver;
    private long directoriesDueNs = System.nanoTime();
    private volatile @Nullable Thread archiveThread;
    private volatile long waitDeadlineNs = System.nanoTime() + WAIT_LIMIT_NS;

    ArchivingDriver(Path sharedMemory, VirtualPorts ports, Faults faults, Doorbell doorbell) throws IOException {
        this.sharedMemory = sharedMemory;
        this.ports = ports;
        this.faults = faults;
        this.doorbell = doorbell;
        SyncedFiles.deleteTree(sharedMemory);
        Files.createDirectories(sharedMemory);
        driver = SmallDriver.launch(sharedMemory.resolve("driver"), ports, faults);
        parts.add(driver);
    }

    /** Starts the archive. If that fails, the engine is closed. */
    ArchivingDriver withArchive(Path directory, int self) {
        try {
            parts.add(Archive.launch(archiveSettings(directory, self)));
            return this;
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** A client for one thread, which ends with the engine. */
    Aeron connect() {
        Aeron aeron = Aeron.connect(new Aeron.Context()
                .aeronDirectoryName(driver.aeronDirectoryName())
                .useConductorAgentInvoker(true)
                .clientLock(NoOpLock.INSTANCE)
                .awaitingIdleStrategy(waiting)
                .driverTimeoutMs(TimeUnit.NANOSECONDS.toMillis(SmallDriver.NEVER_NS))
                .subscriberErrorHandler(RethrowingErrorHandler.INSTANCE)
                .errorHandler(faults::note));
        parts.add(aeron);
        return aeron;
    }

    AeronArchive.Context archiveClient() {
        return new AeronArchive.Context()
                .controlRequestChannel(IPC)
                .controlResponseChannel(IPC)
                .controlTermBufferSparse(false)
                .idleStrategy(waiting)
                .errorHandler(faults::note);
    }

    /** Mark files say that a process lives. They go with the driver, so a crash leaves none in the way. */
    File markFiles() {
        return sharedMemory.toFile();
    }

    IdleStrategy waiting() {
        return waiting;
    }

    /** Runs the driver for the member's thread, which thereby shows that it is not stuck in a wait. */
    int poll(long nowNs) {
        waitDeadlineNs = nowNs + WAIT_LIMIT_NS;
        if (nowNs - directoriesDueNs >= 0) {
            directoriesDueNs = nowNs + TimeUnit.SECONDS.toNanos(1);
            try {
                SmallDriver.remakeDirectories(driver);
            } catch (IOException e) {
                faults.note(e);
            }
        }
        return drive();
    }

    void wakeArchive() {
        LockSupport.unpark(archiveThread);
    }

    /** Makes the log's recording in an empty archive. */
    void recordNothingAt(long position) {
        String channel = new ChannelUriStringBuilder()
                .media(CommonContext.IPC_MEDIA)
                .mtu(Frames.MTU)
                .initialPosition(position, 0, Frames.TERM_LENGTH)
                .build();
        Aeron aeron = connect();
        try (var archive = AeronArchive.connect(archiveClient().aeron(aeron))) {
            archive.startRecording(channel, Frames.STREAM, SourceLocation.LOCAL);
            int session = aeron.addExclusivePublication(channel, Frames.STREAM).sessionId();
            while (RecordingPos.findCounterIdBySession(aeron.countersReader(), session, archive.archiveId()) < 0) {
                await();
            }
            archive.stopRecording(channel, Frames.STREAM);
            while (archive.getStopPosition(LogReader.RECORDING) != position) {
                await();
            }
        }
    }

    @Override
    public void close() {
        for (int i = parts.size() - 1; i >= 0; i--) {
            poll(System.nanoTime());
            CloseHelper.close(faults::note, parts.get(i));
        }
        parts.clear();
        IoUtil.delete(sharedMemory.toFile(), true);
    }

    private int drive() {
        int cycles = 0;
        if (driving.tryLock()) {
            try {
                AgentInvoker invoker = driver.sharedAgentInvoker();
                while (cycles < MAX_CYCLES_AT_ONCE && invoker.invoke() + ports.poll() > 0) {
                    cycles++;
                }
            } finally {
                driving.unlock();
            }
        }
        return cycles;
    }

    /** One step of any wait in Aeron, some of which have no limit of their own. */
    private void await() {
        if (System.nanoTime() - waitDeadlineNs > 0) {
            throw new AgentTerminationException("Aeron stood still for 20 s. Check the disk and the load.");
        }
        int work = drive();
        ports.flush();
        if (!Thread.currentThread().equals(archiveThread)) {
            wakeArchive();
        }
        if (work == 0) {
            LockSupport.parkNanos(WAIT_STEP_NS);
        }
    }

    private Archive.Context archiveSettings(Path directory, int self) {
        Aeron aeron = connect();
        String control = UDP + "|endpoint=" + VirtualPorts.control(self);
        return new Archive.Context()
                .aeron(aeron)
                .errorCounter(aeron.addCounter(AeronCounters.ARCHIVE_ERROR_COUNT_TYPE_ID, "Archive errors"))
                .errorHandler(faults::note)
                .archiveDir(directory.toFile())
                .markFileDir(markFiles())
                .threadingMode(ArchiveThreadingMode.SHARED)
                .threadFactory(this::newArchiveThread)
                .idleStrategySupplier(() -> new Idling(() -> LockSupport.parkNanos(ARCHIVE_SLEEP_NS), doorbell::ring))
                .controlChannel(control)
                .localControlChannel(IPC)
                .controlTermBufferSparse(false)
                .archiveClientContext(new AeronArchive.Context()
                        .controlResponseChannel(control)
                        .controlTermBufferSparse(false)
                        .idleStrategy(waiting))
                .replicationChannel("aeron:udp?endpoint=" + VirtualPorts.control(self))
                .recordingEventsEnabled(false)
                .replayLingerTimeoutNs(TimeUnit.SECONDS.toNanos(1))
                .segmentFileLength(Frames.SEGMENT_LENGTH)
                .fileIoMaxLength(Frames.BLOCK_LENGTH)
                .catalogCapacity(SMALL_TERM)
                .lowStorageSpaceThreshold(Frames.SEGMENT_LENGTH)
                .fileSyncLevel(SYNC_LEVEL)
                .catalogFileSyncLevel(SYNC_LEVEL)
                .recordChecksum(new ArchiveChecksum(null))
                .replayChecksum(new ArchiveChecksum(
                        () -> faults.fail(new IOException("A frame in " + directory + " fails its checksum."))));
    }

    private Thread newArchiveThread(Runnable task) {
        var thread = new Thread(task);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((dead, e) -> faults.fail(e));
        archiveThread = thread;
        return thread;
    }

    private record Idling(Runnable withoutWork, Runnable afterWork) implements IdleStrategy {
        @Override
        public void idle(int workCount) {
            (workCount > 0 ? afterWork : withoutWork).run();
        }

        @Override
        public void idle() {
            withoutWork.run();
        }

        @Override
        public void reset() {}
    }
}
