package dev.weft.system.services;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Adds so many streams and publishes to each its name, or reads each and prints what it has. Arguments: that number, and {@code fill} or {@code read}. */
public final class ManyStreams {
    private static final int AT_ONCE = 32;

    private ManyStreams() {}

    public static void main(String[] args) {
        Service.run(service -> {
            try (Weft weft = Weft.connect()) {
                Streams streams = weft.streams();
                Flux.range(0, Integer.parseInt(args[0]))
                        .map(i -> "s" + i)
                        .flatMapSequential(
                                name -> args[1].equals("fill")
                                        ? streams.add(StreamSpec.of(name, name + ".>"))
                                                .then(streams.publish(name + ".a", Payload.of(name)))
                                                .then(Mono.empty())
                                        : streams.last(name, name + ".a")
                                                .map(stored -> stored.message().text()),
                                AT_ONCE)
                        .doOnNext(System.out::println)
                        .blockLast();
            }
        });
    }
}
