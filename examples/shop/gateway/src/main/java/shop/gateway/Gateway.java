package shop.gateway;

import dev.weft.spring.ImportWeftClients;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import shop.common.Orders;
import shop.common.Pricing;

/** The only service with a web server. */
@SpringBootApplication
@ImportWeftClients({Orders.class, Pricing.class})
public class Gateway {
    public static void main(String[] arguments) {
        SpringApplication.run(Gateway.class, arguments);
    }
}
