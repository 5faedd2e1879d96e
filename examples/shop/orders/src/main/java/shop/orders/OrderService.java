package shop.orders;

import dev.weft.spring.ImportWeftClients;
import dev.weft.spring.WeftListener;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import reactor.core.publisher.Mono;
import shop.common.Events;
import shop.common.Order;
import shop.common.Parcel;
import shop.common.Pricing;
import shop.common.Receipt;

/** Takes an order, asks for its price, and announces it. Nothing here blocks. */
@SpringBootApplication
@ImportWeftClients({Pricing.class, Events.class})
public class OrderService {
    private static final Logger LOG = LoggerFactory.getLogger(OrderService.class);

    private final Pricing pricing;
    private final Events events;

    OrderService(Pricing pricing, Events events) {
        this.pricing = pricing;
        this.events = events;
    }

    public static void main(String[] arguments) {
        SpringApplication.run(OrderService.class, arguments);
    }

    @WeftListener(value = "orders.place", group = "orders")
    Mono<Receipt> place(Order order) {
        return pricing.quote(order)
                .map(price -> new Receipt(UUID.randomUUID().toString(), order, price.cents()))
                .delayUntil(events::placed);
    }

    /** A broadcast: every instance of this service hears of every parcel. */
    @WeftListener(value = "events.shipped", broadcast = true)
    void onShipped(Parcel parcel) {
        LOG.info("Order {} has left warehouse {}", parcel.orderId(), parcel.warehouse());
    }
}
