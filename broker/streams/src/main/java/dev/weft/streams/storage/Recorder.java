package dev.weft.streams.storage;

import dev.weft.protocol.stream.Block;
import dev.weft.streams.cluster.SmallDriver;
import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.RethrowingErrorHandler;
import io.aeron.archive.Archive;
import io.aeron.archive.ArchiveThreadingMode;
import io.aeron.archive.client.AeronArchive;
import io.aeron.archive.codecs.SourceLocation;
import io.aeron.archive.status.RecordingPos;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.agrona.CloseHelper;
import org.agrona.ErrorHandler;
import org.agrona.IoUtil;
import org.agrona.concurrent.NoOpLock;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.CountersReader;
import org.jspecify.annotations.Nullable;

/**
 * An Aeron Archive in a new directory, with its media driver, and no thread: they run only while the caller waits for them. It
 * syncs nothing, since one sync after a whole commit is cheaper than its own after each write.
 */
final class Recorder implements AutoCloseable {
    private static final String CHANNEL = "aeron:ipc";

    /** Required, and never opened. */
    private static final String UNUSED_CHANNEL = "aeron:udp?endpoint=localhost:0";

    private static final int STREAM_ID = 1;
    private static final long NEVER_NS = TimeUnit.DAYS.toNanos(36_500);
    private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(30);
    private static final int CATALOG_LENGTH = 64 * 1024;

    /** The first to close is in front. */
    private final ArrayDeque<AutoCloseable> parts = new ArrayDeque<>();

    private final MediaDriver driver;
    private final Aeron aeron;
    private final Archive archive;
    private final UnsafeBuffer buffer = new UnsafeBuffer(new byte[0]);
    private @Nullable Throwable failure;

    /** One publication, and the segment files that it is recorded to. */
    final class Recording implements AutoCloseable {
        final long id;

        private final ExclusivePublication publication;
        private int counterId;

        private Recording() throws IOException {
            long registration = aeron.asyncAddExclusivePublication(CHANNEL, STREAM_ID);
            runUntil(() -> aeron.getExclusivePublication(registration) != null);
            publication = aeron.getExclusivePublication(registration);
            CountersReader counters = aeron.countersReader();
            runUntil(() -> {
                counterId = RecordingPos.findCounterIdBySession(
                        counters, publication.sessionId(), archive.context().archiveId());
                return counterId != CountersReader.NULL_COUNTER_ID;
            });
            id = RecordingPos.getRecordingId(counters, counterId);
        }

        /** Makes the block a frame of its own. */
        void offer(Block block) throws IOException {
            buffer.wrap(block.array());
            if (publication.offer(buffer, block.offset(), block.length()) < 0) {
                runUntil(() -> publication.offer(buffer, block.offset(), block.length()) > 0);
            }
        }

        /** Returns the recording's length, once all that was offered is in its files. */
        long flush() throws IOException {
            runUntil(() -> aeron.countersReader().getCounterValue(counterId) >= publication.position());
            return publication.position();
        }

        @Override
        public void close() {
            aeron.asyncRemovePublication(publication.registrationId());
        }
    }

    Recorder(Path directory, Path sharedMemory) throws IOException {
        ErrorHandler errors = error -> failure = failure == null ? error : failure;
        try {
            IoUtil.delete(sharedMemory.toFile(), false);
            Files.createDirectories(sharedMemory);
            parts.push(() -> IoUtil.delete(sharedMemory.toFile(), true));
            driver = opened(SmallDriver.launch(
                    driverSettings(sharedMemory.resolve("driver")).errorHandler(errors)));
            aeron = opened(Aeron.connect(new Aeron.Context()
                    .aeronDirectoryName(driver.aeronDirectoryName())
                    .useConductorAgentInvoker(true)
                    .driverAgentInvoker(driver.sharedAgentInvoker())
                    .driverTimeoutMs(TimeUnit.NANOSECONDS.toMillis(NEVER_NS))
                    .clientLock(NoOpLock.INSTANCE)
                    .errorHandler(errors)
                    .subscriberErrorHandler(RethrowingErrorHandler.INSTANCE)));
            archive = opened(
                    Archive.launch(archiveSettings(directory, sharedMemory).errorHandler(errors)));
            recordEveryPublication();
        } catch (IOException | RuntimeException e) {
            close();
            IoUtil.delete(directory.toFile(), true);
            throw new IOException("Aeron Archive did not start: " + e.getMessage(), e);
        }
    }

    Recording open() throws IOException {
        SmallDriver.remakeDirectories(driver);
        return new Recording();
    }

    /** Whether it is of no more use. */
    boolean hasFailed() {
        return failure != null;
    }

    /** Runs its timers, which free what closed recordings had. */
    int doWork() {
        return archive.invoker().invoke();
    }

    @Override
    public void close() {
        CloseHelper.quietCloseAll(parts);
        parts.clear();
    }

    private <T extends AutoCloseable> T opened(T part) {
        parts.push(part);
        return part;
    }

    private void recordEveryPublication() {
        try (AeronArchive control = AeronArchive.connect(new AeronArchive.Context()
                .aeron(aeron)
                .agentInvoker(archive.invoker())
                .messageTimeoutNs(PATIENCE_NS)
                .controlRequestChannel(archive.context().localControlChannel())
                .controlRequestStreamId(archive.context().localControlStreamId())
                .controlResponseChannel(CHANNEL))) {
            control.startRecording(CHANNEL, STREAM_ID, SourceLocation.LOCAL);
        }
    }

    private void runUntil(BooleanSupplier condition) throws IOException {
        long idleSinceNs = System.nanoTime();
        while (failure == null && !condition.getAsBoolean()) {
            long beforeNs = System.nanoTime();
            if (doWork() > 0) {
                idleSinceNs = System.nanoTime();
            } else if (beforeNs - idleSinceNs > PATIENCE_NS && doWork() == 0) {
                failure = new IOException("it made no progress");
            }
        }
        if (failure != null) {
            Throwable cause = failure;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw new IOException(cause.getMessage(), failure);
        }
    }

    private static MediaDriver.Context driverSettings(Path directory) {
        return new MediaDriver.Context()
                .aeronDirectoryName(directory.toString())
                .threadingMode(ThreadingMode.INVOKER)
                .asyncTaskExecutorThreads(0)
                .timerIntervalNs(TimeUnit.MILLISECONDS.toNanos(10))
                .clientLivenessTimeoutNs(NEVER_NS)
                .publicationUnblockTimeoutNs(NEVER_NS + 1)
                .ipcTermBufferLength(StreamExtent.TERM_LENGTH)
                .ipcMtuLength(Block.MAX_LENGTH + StreamExtent.FRAME_HEADER_LENGTH)
                .termBufferSparseFile(false)
                .lowStorageWarningThreshold(0);
    }

    private Archive.Context archiveSettings(Path directory, Path sharedMemory) {
        return new Archive.Context()
                .archiveDir(directory.toFile())
                .markFileDir(sharedMemory.toFile())
                .aeron(aeron)
                .errorCounter(aeron.addCounter(0, "errors"))
                .threadingMode(ArchiveThreadingMode.INVOKER)
                .mediaDriverAgentInvoker(driver.sharedAgentInvoker())
                .controlChannelEnabled(false)
                .replicationChannel(UNUSED_CHANNEL)
                .archiveClientContext(new AeronArchive.Context().controlResponseChannel(UNUSED_CHANNEL))
                .segmentFileLength(StreamExtent.SEGMENT_LENGTH)
                .catalogCapacity(CATALOG_LENGTH)
                .maxConcurrentRecordings(Integer.MAX_VALUE)
                .lowStorageSpaceThreshold(0)
                .fileSyncLevel(0)
                .catalogFileSyncLevel(0);
    }
}
