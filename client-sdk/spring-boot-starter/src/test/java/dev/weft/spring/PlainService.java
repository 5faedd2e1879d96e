package dev.weft.spring;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A service with no web server, for a process of its own. */
@EnableAutoConfiguration
class PlainService {
    private final CountDownLatch closing = new CountDownLatch(1);

    public static void main(String[] arguments) {
        SpringApplication.run(PlainService.class, arguments);
        System.out.println("main is done");
    }

    @WeftListener(value = "last", group = "g")
    List<String> onRequest(List<String> words) throws InterruptedException {
        System.out.println("begun");
        closing.await();
        Thread.sleep(200);
        return words;
    }

    @WeftListener(value = "lasting", group = "g")
    Flux<String> onStreamRequest() {
        return Mono.fromCallable(() -> onRequest(List.of("first", "second")))
                .flatMapIterable(words -> words)
                .subscribeOn(Schedulers.boundedElastic());
    }

    @EventListener(ContextClosedEvent.class)
    void onClosing() {
        closing.countDown();
    }
}
