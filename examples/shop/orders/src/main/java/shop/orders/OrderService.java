package shop.orders;

import dev.weft.client.Payload;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.spring.ImportWeftClients;
import dev.weft.spring.WeftListener;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Mono;
import shop.common.Events;
import shop.common.Order;
import shop.common.Parcel;
import shop.common.Pricing;
import shop.common.Receipt;
import tools.jackson.databind.json.JsonMapper;

/** Takes an order, asks for its price, stores it for billing, and announces it. Nothing here blocks. */
@SpringBootApplication
@ImportWeftClients({Pricing.class, Events.class})
public class OrderService {
    private static final Logger LOG = LoggerFactory.getLogger(OrderService.class);

    private final Pricing pricing;
    private final Events events;
    private final Streams streams;
    private final JsonMapper json;

    OrderService(Pricing pricing, Events events, Streams streams, JsonMapper json) {
        this.pricing = pricing;
        this.events = events;
        this.streams = streams;
        this.json = json;
    }

    public static void main(String[] arguments) {
        SpringApplication.run(OrderService.class, arguments);
    }

    @Bean
    static StreamSpec bills() {
        return StreamSpec.of("bills", "bills.>");
    }

    /** The customer gets a receipt only once the order is on disk. */
    @WeftListener(value = "orders.place", group = "orders")
    Mono<Receipt> place(Order order) {
        return pricing.quote(order)
                .map(price -> new Receipt(UUID.randomUUID().toString(), order, price.cents()))
                .delayUntil(receipt -> streams.publish(
                        "bills.due", Payload.of(json.writeValueAsBytes(receipt)).withKey(order.customer())))
                .delayUntil(events::placed);
    }

    /** A broadcast: every instance of this service hears of every parcel. */
    @WeftListener(value = "events.shipped", broadcast = true)
    void onShipped(Parcel parcel) {
        LOG.info("Order {} has left warehouse {}", parcel.orderId(), parcel.warehouse());
    }
}
