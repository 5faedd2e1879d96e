package shop.orders;

import dev.weft.client.proxy.Header;
import dev.weft.client.proxy.WeftPublish;
import dev.weft.client.stream.StreamSpec;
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

/** Takes an order, asks for its price, stores it for billing, and announces it. Nothing here blocks. */
@SpringBootApplication
@ImportWeftClients({Pricing.class, Events.class, OrderService.Bills.class})
public class OrderService {
    private static final Logger LOG = LoggerFactory.getLogger(OrderService.class);

    private final Pricing pricing;
    private final Events events;
    private final Bills bills;

    interface Bills {
        @WeftPublish(value = "bills.due", durable = true)
        Mono<Void> due(@Header("key") String customer, Receipt receipt);
    }

    OrderService(Pricing pricing, Events events, Bills bills) {
        this.pricing = pricing;
        this.events = events;
        this.bills = bills;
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
                .delayUntil(receipt -> bills.due(order.customer(), receipt))
                .delayUntil(events::placed);
    }

    /** A broadcast: every instance of this service hears of every parcel. */
    @WeftListener(value = "events.shipped", broadcast = true)
    void onShipped(Parcel parcel) {
        LOG.info("Order {} has left warehouse {}", parcel.orderId(), parcel.warehouse());
    }
}
