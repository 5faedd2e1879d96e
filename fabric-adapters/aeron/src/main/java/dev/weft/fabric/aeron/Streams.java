package dev.weft.fabric.aeron;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.RethrowingErrorHandler;
import io.aeron.Subscription;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NoOpLock;
import org.jspecify.annotations.Nullable;

/**
 * One end's Aeron client, with the stream that it writes and the one that it reads. The client's conductor runs only
 * until both are mapped. From then on nothing but {@link #close} can unmap them, however long either process is stopped.
 */
final class Streams implements AutoCloseable {
    /** The socket tells of death. Aeron closes a client by dating its heartbeat to 1970, so this cannot be endless. */
    static final long NEVER_NS = TimeUnit.DAYS.toNanos(20 * 365);

    private static final long DRIVER_TIMEOUT_MS = 5_000;
    private static final int MAX_EVENTS_AT_ONCE = 1024;

    private final Aeron aeron;
    private long publicationId;
    private long subscriptionId;
    private @Nullable ExclusivePublication publication;
    private @Nullable Image image;
    private @Nullable Throwable failure;

    /** Maps the driver's control file. It blocks only if the driver has gone or stopped since it last spoke. */
    Streams(Layout layout) {
        aeron = Aeron.connect(new Aeron.Context()
                .aeronDirectoryName(layout.driver().toString())
                .useConductorAgentInvoker(true)
                .clientLock(NoOpLock.INSTANCE)
                .driverTimeoutMs(DRIVER_TIMEOUT_MS)
                .keepAliveIntervalNs(NEVER_NS - 1)
                .closeLingerDurationNs(0)
                .subscriberErrorHandler(RethrowingErrorHandler.INSTANCE)
                .errorHandler(this::onError));
    }

    long clientId() {
        return aeron.clientId();
    }

    /** Asks the driver for the streams of one end of a link. */
    void request(int linkId, End end) {
        publicationId = aeron.asyncAddExclusivePublication(CommonContext.IPC_CHANNEL, end.streamId(linkId));
        subscriptionId = aeron.asyncAddSubscription(
                CommonContext.IPC_CHANNEL, end.other().streamId(linkId));
    }

    /** Reads the driver's answers, and returns whether each stream has its writer and its reader. */
    boolean pollUntilJoined() {
        int events = 0;
        while (aeron.conductorAgentInvoker().invoke() > 0 && events < MAX_EVENTS_AT_ONCE) {
            events++;
        }
        publication = aeron.getExclusivePublication(publicationId);
        Subscription subscription = aeron.getSubscription(subscriptionId);
        if (failure != null) {
            throw new IllegalStateException(Problems.describe(failure), failure);
        }
        if (subscription != null && subscription.imageCount() > 0) {
            image = subscription.imageAtIndex(0);
        }
        return image != null && publication != null && publication.isConnected();
    }

    ExclusivePublication publication() {
        return Objects.requireNonNull(publication);
    }

    Image image() {
        return Objects.requireNonNull(image);
    }

    @Override
    public void close() {
        aeron.close();
    }

    private void onError(Throwable error) {
        if (failure == null) {
            failure = error;
        }
    }
}
