package dev.weft.binder;

import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StreamSpec;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.ErrorMessage;
import org.springframework.messaging.support.MessageBuilder;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.retry.Retry;

/** A service that knows nothing of Weft, but for its manual acknowledgement. Each test binds some of its functions. */
@EnableAutoConfiguration
@Configuration(proxyBeanMethods = false)
class Shop {
    final BlockingQueue<Message<Order>> received = new LinkedBlockingQueue<>();
    final BlockingQueue<String> seen = new LinkedBlockingQueue<>();
    final BlockingQueue<Throwable> errors = new LinkedBlockingQueue<>();
    final BlockingQueue<Delivery> unsettled = new LinkedBlockingQueue<>();
    final BlockingQueue<Message<List<Order>>> lists = new LinkedBlockingQueue<>();
    final CountDownLatch mayEnd = new CountDownLatch(1);

    record Order(String item, int count) {}

    /** A property that begins with a dot is one of Spring Cloud Stream's. */
    static ConfigurableApplicationContext start(String url, String functions, String properties) {
        return builder(url, functions, properties).run();
    }

    static SpringApplicationBuilder builder(String url, String functions, String properties) {
        return new SpringApplicationBuilder(Shop.class)
                .bannerMode(Banner.Mode.OFF)
                .properties("weft.url=" + url, "spring.cloud.function.definition=" + functions)
                .properties(properties
                        .lines()
                        .map(line -> line.replaceFirst("^\\.", "spring.cloud.stream."))
                        .toArray(String[]::new));
    }

    @Bean
    StreamSpec events() {
        return StreamSpec.of("events", "events.>");
    }

    @Bean
    Consumer<Message<Order>> receive() {
        return received::add;
    }

    @Bean
    Consumer<String> watch() {
        return seen::add;
    }

    @Bean
    Function<Message<Order>, List<Message<Order>>> split() {
        return order -> Collections.nCopies(
                order.getPayload().count(),
                MessageBuilder.withPayload(new Order(order.getPayload().item(), 1))
                        .copyHeaders(order.getHeaders())
                        .build());
    }

    @Bean
    Supplier<Flux<String>> ticks() {
        return () -> Flux.just("a", "b", "c").publishOn(Schedulers.parallel());
    }

    @Bean
    Supplier<String> polled() {
        var count = new AtomicInteger();
        return () -> count.getAndIncrement() == 0 ? "polled" : null;
    }

    @Bean
    Function<Flux<String>, Flux<String>> shout() {
        return texts -> texts.map(String::toUpperCase).publishOn(Schedulers.parallel());
    }

    @Bean
    Function<String, Mono<String>> later() {
        return Mono::just;
    }

    @Bean
    Consumer<String> fussy() {
        return text -> {
            seen.add(text);
            if (text.equals("hopeless")) {
                throw new UnsupportedOperationException(text);
            }
            if (text.equals("bad")) {
                throw new IllegalStateException(text);
            }
        };
    }

    @Bean
    Consumer<ErrorMessage> onError() {
        return message -> errors.add(NestedExceptionUtils.getMostSpecificCause(message.getPayload()));
    }

    @Bean
    Consumer<String> stubborn() {
        var tries = new AtomicInteger();
        return text -> {
            if (tries.incrementAndGet() <= 3) {
                throw new IllegalStateException("not yet");
            }
            seen.add(text);
        };
    }

    @Bean
    Function<Flux<Order>, Mono<Void>> brittle() {
        return orders -> orders.map(Order::item).then();
    }

    @Bean
    Function<Flux<String>, Mono<Void>> doomed() {
        return texts -> texts.concatMap(text -> switch (text) {
                    case "in a task of its own" -> Mono.just(text).publishOn(Schedulers.parallel());
                    case "in a task of others" ->
                        Mono.<String>create(sink -> CompletableFuture.runAsync(
                                () -> Schedulers.parallel().schedule(() -> sink.success(text)),
                                CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS)));
                    default -> Mono.just(text);
                })
                .doOnNext(text -> {
                    throw new NoClassDefFoundError(text);
                })
                .then();
    }

    @Bean
    Consumer<Flux<String>> dogged() {
        return texts -> texts.map(Integer::valueOf)
                .retryWhen(Retry.fixedDelay(9, Duration.ofMillis(100)))
                .subscribe(number -> seen.add("number " + number));
    }

    @Bean
    Consumer<Flux<Message<String>>> careful() {
        return messages ->
                messages.subscribe(message -> unsettled.add(message.getHeaders().get("weft_delivery", Delivery.class)));
    }

    @Bean
    Function<Order, Order> relay() {
        return order -> order;
    }

    @Bean
    Consumer<Order> bill() {
        return order -> {
            if (order.item().equals("stuck") && mayEnd.getCount() > 0) {
                throw new IllegalStateException("not yet");
            }
            seen.add(order.item() + " " + order.count());
        };
    }

    @Bean
    Consumer<Message<List<Order>>> bulk() {
        return orders -> {
            if (orders.getPayload().contains(new Order("bad", 1))) {
                throw new IllegalStateException("bad");
            }
            lists.add(orders);
        };
    }

    @Bean
    Consumer<String> slow() {
        return text -> {
            seen.add(text);
            try {
                mayEnd.await();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        };
    }
}
