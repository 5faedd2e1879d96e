package dev.weft.client;

import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** The subscription's own Flux, with no operator between it and the TCK. */
public class SubscribeTckTest extends PublisherRules<Message> {
    @Override
    Publisher<Message> publisherOf(Weft client) {
        return client.subscribe("tck");
    }

    @Override
    public Publisher<Message> createPublisher(long elements) {
        Flux<byte[]> endless = Flux.generate(sink -> sink.next(new byte[1000]));
        weft.publish("tck", endless).onErrorComplete().subscribe();
        return weft.subscribe("tck", Subscribe.defaults().limit(elements));
    }
}
