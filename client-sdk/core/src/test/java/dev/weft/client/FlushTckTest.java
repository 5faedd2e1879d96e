package dev.weft.client;

import org.reactivestreams.Publisher;

public class FlushTckTest extends PublisherRules<Void> {
    @Override
    Publisher<Void> publisherOf(Weft client) {
        return client.flush();
    }

    @Override
    public long maxElementsFromPublisher() {
        return 0;
    }
}
