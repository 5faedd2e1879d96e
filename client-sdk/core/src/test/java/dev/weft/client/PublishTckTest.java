package dev.weft.client;

import org.reactivestreams.Publisher;

public class PublishTckTest extends PublisherRules<Void> {
    @Override
    Publisher<Void> publisherOf(Weft client) {
        return client.publish("tck", new byte[8]);
    }

    @Override
    public long maxElementsFromPublisher() {
        return 0;
    }
}
