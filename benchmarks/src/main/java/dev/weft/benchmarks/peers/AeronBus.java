package dev.weft.benchmarks.peers;

import dev.weft.harness.bench.BenchException;
import dev.weft.harness.bench.Bus;
import dev.weft.harness.bench.Content;
import dev.weft.harness.bench.NumberedStream;
import dev.weft.harness.bench.Sink;
import dev.weft.harness.bench.Worker;
import io.aeron.ExclusivePublication;
import io.aeron.FragmentAssembler;
import io.aeron.Publication;
import io.aeron.logbuffer.BufferClaim;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Bare Aeron: exclusive publications, messages written in place where they fit a frame, and a spinning reader. It has no
 * subjects, only a stream for requests, one for replies and one for each number of subscribers.
 */
public final class AeronBus implements Bus {
    private static final int REQUESTS = 100;
    private static final int REPLIES = 101;
    private static final int MESSAGES_PER_DRIVE = 64;

    /** Terms that stay in the cache make small round trips faster. Streams are faster with the default ones. */
    private static final String SHORT_TERMS = "|term-length=1m";

    private static final int MAX_FOR_SHORT_TERMS = 1024;

    private final Map<Integer, Outlet> streams = new HashMap<>();
    private final AeronLoop loop;
    private final String inbound;
    private final String outbound;

    private AeronBus(List<String> settings, Consumer<Throwable> onFailure) {
        inbound = settings.get(2);
        outbound = settings.get(3);
        loop = new AeronLoop(
                settings.get(0), inbound.startsWith("aeron:udp"), Boolean.parseBoolean(settings.get(1)), onFailure);
    }

    /**
     * Runs a {@link Worker} on Aeron. The settings are the driver's directory, whether to run the driver, and the channels
     * in and out.
     */
    public static void main(String[] args) {
        System.setProperty("agrona.disable.bounds.checks", "true");
        Worker.run(AeronBus::new, args);
    }

    @Override
    public void echo(String subject) {
        IntFunction<Outlet> outlets = outletsBySize(REPLIES);
        loop.subscribe(inbound, REQUESTS, new FragmentAssembler((buffer, offset, length, _) -> {
            Outlet replies = outlets.apply(length);
            while (replies.isRefused(replies.publication.offer(buffer, offset, length))) {
                loop.drive();
            }
        }));
    }

    @Override
    public Requester requester(String subject, Sink replies) {
        listen(REPLIES, replies);
        IntFunction<Outlet> outlets = outletsBySize(REQUESTS);
        return (content, stamp) -> outlets.apply(content.size()).send(content, stamp);
    }

    @Override
    public void subscribe(String subject, List<Sink> sinks) {
        sinks.forEach(sink -> listen(sinks.size(), sink));
    }

    /** It is sent by the spinning thread, so that the process still has only one. */
    @Override
    public void stream(String subject, int subscribers, NumberedStream stream) {
        Outlet outlet = streams.computeIfAbsent(subscribers, _ -> outlet(outbound, subscribers));
        int batch = Math.clamp(
                outlet.publication.maxPayloadLength() * 4L / stream.content().size(), 1, MESSAGES_PER_DRIVE);
        loop.call(_ -> {
            while (stream.hasNext()) {
                sendSome(outlet, stream, batch);
            }
            return stream;
        });
    }

    @Override
    public void close() {
        loop.close();
    }

    private void sendSome(Outlet outlet, NumberedStream stream, int count) {
        for (int i = 0; i < count && stream.hasNext(); i++) {
            outlet.send(stream.content(), stream.nextStamp());
        }
        loop.drive();
    }

    private void listen(int stream, Sink sink) {
        loop.subscribe(
                inbound,
                stream,
                new FragmentAssembler((buffer, offset, length, _) -> sink.accept(buffer, offset, length)));
    }

    private IntFunction<Outlet> outletsBySize(int stream) {
        Outlet small = outlet(outbound + SHORT_TERMS, stream);
        Outlet large = outlet(outbound, stream);
        return size -> size <= MAX_FOR_SHORT_TERMS ? small : large;
    }

    private Outlet outlet(String channel, int stream) {
        return new Outlet(loop.call(aeron -> aeron.addExclusivePublication(channel, stream)));
    }

    private final class Outlet {
        private final BufferClaim claim = new BufferClaim();
        private final UnsafeBuffer large = new UnsafeBuffer(0, 0);
        private final ExclusivePublication publication;

        Outlet(ExclusivePublication publication) {
            this.publication = publication;
        }

        void send(Content content, long stamp) {
            int size = content.size();
            if (size <= publication.maxPayloadLength()) {
                while (isRefused(publication.tryClaim(size, claim))) {
                    loop.drive();
                }
                content.write(stamp, claim.buffer(), claim.offset());
                claim.commit();
                return;
            }
            if (large.capacity() < size) {
                large.wrap(ByteBuffer.allocateDirect(size));
            }
            content.write(stamp, large, 0);
            while (isRefused(publication.offer(large, 0, size))) {
                loop.drive();
            }
        }

        boolean isRefused(long result) {
            if (result >= 0) {
                return false;
            }
            if (result == Publication.CLOSED || result == Publication.MAX_POSITION_EXCEEDED) {
                throw new BenchException("Aeron: " + Publication.errorString(result));
            }
            Thread.onSpinWait();
            return true;
        }
    }
}
