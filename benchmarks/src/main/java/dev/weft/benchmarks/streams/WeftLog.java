package dev.weft.benchmarks.streams;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.harness.bench.Content;
import reactor.core.publisher.Flux;

/** A Weft stream, through the SDK with its defaults. */
final class WeftLog implements Log {
    private final Content content = new Content(MESSAGE_BYTES);
    private final Streams streams;
    private final StreamSpec spec;

    WeftLog(String url, boolean sync, int replicas) {
        streams = Weft.connect(url).streams();
        spec = StreamSpec.of("bench", "bench").withSync(sync).withReplicas(replicas);
    }

    @Override
    public void reset() {
        streams.add(spec)
                .then(streams.remove(spec.name()))
                .then(streams.add(spec))
                .block();
    }

    @Override
    public void publishPipelined(int count) {
        long[] acknowledged = {0};
        streams.publishAll("bench", Flux.range(1, count).map(i -> Payload.of(content.array(i))))
                .doOnNext(sequence -> Log.require(++acknowledged[0], sequence))
                .blockLast();
        Log.require(count, acknowledged[0]);
    }

    @Override
    public void publishOne(long sequence) {
        Log.require(
                sequence,
                streams.publish("bench", content.array(sequence))
                        .blockOptional()
                        .orElseThrow());
    }

    @Override
    public void replay(int count) {
        long[] received = {0};
        streams.read("bench", Read.fromStart().untilEnd())
                .doOnNext(stored -> Log.require(
                        ++received[0], content.check(stored.message().payload())))
                .blockLast();
        Log.require(count, received[0]);
    }

    @Override
    public void seek(long sequence) {
        Log.require(
                sequence,
                content.check(streams.read("bench", Read.fromSequence(sequence))
                        .next()
                        .blockOptional()
                        .orElseThrow()
                        .message()
                        .payload()));
    }
}
