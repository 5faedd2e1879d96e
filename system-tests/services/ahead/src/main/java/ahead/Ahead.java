package ahead;

import dev.weft.client.proxy.Token;
import dev.weft.client.proxy.WeftPublish;
import dev.weft.client.proxy.WeftRequest;
import dev.weft.client.stream.StreamSpec;
import dev.weft.spring.ImportWeftClients;
import dev.weft.spring.WeftListener;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Positive;
import java.util.function.Function;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** An order passes a listener, a client, the outbox, a binding and a durable listener. */
@SpringBootApplication
@ImportWeftClients(Ahead.Shop.class)
public class Ahead {
    record Order(String item, int count) {}

    record Price(@Positive long cents) {}

    interface Shop {
        @WeftRequest("price")
        Price quote(Order order);

        @WeftPublish(value = "orders", durable = true)
        void place(Order order);
    }

    @Component
    static class Till {
        private final Shop shop;

        Till(Shop shop) {
            this.shop = shop;
        }

        @Transactional
        @WeftListener(value = "buy.{item}", group = "tills")
        public Price buy(@Token String item, int count) {
            var order = new Order(item, count);
            shop.place(order);
            return shop.quote(order);
        }
    }

    public static void main(String[] arguments) {
        SpringApplication.run(Ahead.class, arguments);
    }

    @Bean
    static StreamSpec payments() {
        return StreamSpec.of("payments", "payments");
    }

    @Bean
    Function<Order, Price> charge() {
        return this::quote;
    }

    @WeftListener(value = "price", group = "pricing")
    Price quote(Order order) {
        return new Price(120L * order.count);
    }

    @WeftListener(value = "payments", stream = "payments", consumer = "books")
    void onPayment(@Valid @Payload Price price, @Header("weft_sequence") long sequence) {
        System.out.println("Paid " + price.cents + " in message " + sequence);
    }
}
