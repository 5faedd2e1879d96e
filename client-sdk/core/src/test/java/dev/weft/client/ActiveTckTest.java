package dev.weft.client;

import org.reactivestreams.Publisher;

public class ActiveTckTest extends PublisherRules<Void> {
    @Override
    Publisher<Void> publisherOf(Weft client) {
        return client.subscribe("tck").active();
    }

    @Override
    public long maxElementsFromPublisher() {
        return 0;
    }
}
