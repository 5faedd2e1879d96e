package dev.weft.client;

import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** A stream of replies, with no operator between it and the TCK. */
public class RequestStreamTckTest extends PublisherRules<Message> {
    @Override
    Publisher<Message> publisherOf(Weft client) {
        return client.requestStream("tck", new byte[0]);
    }

    @Override
    public Publisher<Message> createPublisher(long elements) {
        String subject = "tck." + elements;
        weft.serve(
                        subject,
                        request -> Flux.<Payload>generate(sink -> sink.next(Payload.of("reply")))
                                .take(elements))
                .active()
                .block();
        return weft.requestStream(subject, new byte[0]);
    }
}
