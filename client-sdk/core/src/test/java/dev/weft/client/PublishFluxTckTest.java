package dev.weft.client;

import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

public class PublishFluxTckTest extends PublisherRules<Void> {
    @Override
    Publisher<Void> publisherOf(Weft client) {
        return client.publish("tck", Flux.just(new byte[8], new byte[8]));
    }

    @Override
    public long maxElementsFromPublisher() {
        return 0;
    }
}
