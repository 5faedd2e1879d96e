package example;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Payload;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import java.util.Locale;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Each way to talk, with both ends in one program. They would work alike in two, on any hosts. */
public final class Tour {
    public static void main(String[] arguments) {
        try (Weft weft = Weft.connect()) {
            events(weft);
            request(weft);
            streamedReply(weft);
            queueGroup(weft);
        }
    }

    private static void events(Weft weft) {
        Messages news = weft.subscribe("tour.news.*");
        news.active().block(); // What is published from here on arrives.

        weft.publish("tour.news.weather", Payload.of("sunny")).block();

        Message first = news.next().blockOptional().orElseThrow();
        System.out.println("event: " + first.subject() + " is " + first.text());
    }

    private static void request(Weft weft) {
        weft.serve("tour.shout", request -> Mono.just(Payload.of(request.text().toUpperCase(Locale.ROOT))))
                .active()
                .block();

        Message reply =
                weft.request("tour.shout", Payload.of("hello")).blockOptional().orElseThrow();
        System.out.println("reply: " + reply.text());
    }

    private static void streamedReply(Weft weft) {
        weft.serve("tour.count", request -> Flux.range(1, 1_000_000).map(n -> Payload.of(n.toString())))
                .active()
                .block();

        // Taking three cancels the responder's Flux.
        Flux<String> numbers = weft.requestStream("tour.count", Payload.of("")).map(Message::text);
        System.out.println("stream: " + numbers.take(3).collectList().block());
    }

    private static void queueGroup(Weft weft) {
        Messages ann = weft.subscribe("tour.jobs", Subscribe.group("workers"));
        Messages bob = weft.subscribe("tour.jobs", Subscribe.group("workers"));
        Mono.when(ann.active(), bob.active()).block();

        Flux<String> done = Flux.merge(ann.map(job -> job.text() + " by Ann"), bob.map(job -> job.text() + " by Bob"));
        Mono<Void> sent =
                weft.publish("tour.jobs", Flux.just("wash", "dry", "fold").map(String::getBytes));
        Mono.when(done.take(3).doOnNext(job -> System.out.println("job: " + job)), sent)
                .block();
    }
}
