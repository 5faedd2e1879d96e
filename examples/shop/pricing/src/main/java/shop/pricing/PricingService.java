package shop.pricing;

import dev.weft.spring.WeftListener;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import reactor.core.publisher.Flux;
import shop.common.Order;
import shop.common.Price;

/** Answers requests: one with a reply, and one with a stream of them. */
@SpringBootApplication
public class PricingService {
    private static final List<Price> PRICES =
            List.of(new Price("wool", 450), new Price("linen", 700), new Price("silk", 1900));

    public static void main(String[] arguments) {
        SpringApplication.run(PricingService.class, arguments);
    }

    @WeftListener(value = "pricing.quote", group = "pricing")
    Optional<Price> quote(Order order) {
        return PRICES.stream()
                .filter(price -> price.item().equals(order.item()))
                .map(price -> new Price(price.item(), price.cents() * order.count()))
                .findFirst();
    }

    /** Slow on purpose, to show that each price reaches the caller as it is made. */
    @WeftListener(value = "pricing.catalog", group = "pricing")
    Flux<Price> catalog() {
        return Flux.fromIterable(PRICES).delayElements(Duration.ofMillis(300));
    }
}
