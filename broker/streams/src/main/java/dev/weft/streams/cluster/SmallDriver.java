package dev.weft.streams.cluster;

import io.aeron.CncFileDescriptor;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.agrona.SystemUtil;
import org.agrona.concurrent.status.CountersReader;

/** Starts a media driver that has no thread, and takes little shared memory. */
public final class SmallDriver {
    /** The driver and its clients share a process, so that neither outlives the other. */
    static final long NEVER_NS = TimeUnit.DAYS.toNanos(365);

    /** Aeron wants it to hold a receiver's window, though no socket is read. */
    private static final int SOCKET_BUFFER_LENGTH = 256 * 1024;
    /** Far more than a member uses. */
    private static final int COUNTERS = 1024;

    private SmallDriver() {}

    static MediaDriver launch(Path directory, VirtualPorts ports, Faults faults) throws IOException {
        return launch(settings(directory, ports, faults));
    }

    /** With the caller's settings. */
    public static MediaDriver launch(MediaDriver.Context settings) throws IOException {
        MediaDriver driver = MediaDriver.launch(settings);
        try {
            if (SystemUtil.isLinux()) {
                releaseSpareCounters(driver.context());
            }
            return driver;
        } catch (IOException | RuntimeException e) {
            driver.close();
            throw e;
        }
    }

    /** Should they have been deleted, these are all that a driver needs to go on. The rest is mapped. */
    public static void remakeDirectories(MediaDriver driver) throws IOException {
        Files.createDirectories(Path.of(driver.aeronDirectoryName(), "publications"));
        Files.createDirectories(Path.of(driver.aeronDirectoryName(), "images"));
    }

    /** Aeron insists on 44 MiB for counters and errors. Cutting the file and growing it again makes a hole of them. */
    private static void releaseSpareCounters(MediaDriver.Context context) throws IOException {
        byte[] kept = new byte[COUNTERS * CountersReader.COUNTER_LENGTH];
        context.countersValuesBuffer().getBytes(0, kept);
        long labels = (long) COUNTERS * CountersReader.METADATA_LENGTH;
        long queues = (long) context.conductorBufferLength() + context.toClientsBufferLength();
        try (var control = new RandomAccessFile(context.cncFile(), "rw")) {
            long whole = control.length();
            control.setLength(CncFileDescriptor.META_DATA_LENGTH + queues + labels);
            control.setLength(whole);
        }
        context.countersValuesBuffer().putBytes(0, kept);
    }

    private static MediaDriver.Context settings(Path directory, VirtualPorts ports, Faults faults) {
        return new MediaDriver.Context()
                .aeronDirectoryName(directory.toString())
                .threadingMode(ThreadingMode.INVOKER)
                .asyncTaskExecutorThreads(0)
                .sendChannelEndpointSupplier(
                        (channel, indicator, context) -> new MeshSendEndpoint(channel, indicator, context, ports))
                .receiveChannelEndpointSupplier((channel, dispatcher, indicator, context) ->
                        new MeshReceiveEndpoint(channel, dispatcher, indicator, context, ports))
                .multicastFlowControlSupplier((channel, stream, id) -> new LogFlowControl(ports.members()))
                .receiverPortManager(MeshReceiveEndpoint.UNUSED_SOCKETS)
                .errorHandler(faults::note)
                .publicationTermBufferLength(ArchivingDriver.SMALL_TERM)
                .ipcTermBufferLength(ArchivingDriver.SMALL_TERM)
                .termBufferSparseFile(false)
                .lowStorageWarningThreshold(0)
                .mtuLength(Frames.MTU)
                .ipcMtuLength(Frames.MTU)
                .socketRcvbufLength(SOCKET_BUFFER_LENGTH)
                .timerIntervalNs(TimeUnit.MILLISECONDS.toNanos(100))
                .statusMessageTimeoutNs(TimeUnit.MILLISECONDS.toNanos(100))
                .imageLivenessTimeoutNs(TimeUnit.SECONDS.toNanos(3))
                .publicationLingerTimeoutNs(TimeUnit.MILLISECONDS.toNanos(500))
                .clientLivenessTimeoutNs(NEVER_NS)
                .publicationUnblockTimeoutNs(NEVER_NS + 1);
    }
}
