package shop.shipping;

import dev.weft.spring.ImportWeftClients;
import dev.weft.spring.WeftListener;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import shop.common.Events;
import shop.common.Parcel;
import shop.common.Receipt;

/** A warehouse. However many run, they are one queue group, and each order goes to one of them. */
@SpringBootApplication
@ImportWeftClients(Events.class)
public class ShippingService {
    private final Events events;
    private final String warehouse;

    ShippingService(Events events, @Value("${shop.warehouse:main}") String warehouse) {
        this.events = events;
        this.warehouse = warehouse;
    }

    public static void main(String[] arguments) {
        SpringApplication.run(ShippingService.class, arguments);
    }

    /** Plain blocking code. While it packs, the next order goes to a warehouse that is free. */
    @WeftListener(value = "events.placed", group = "shipping")
    void pack(Receipt receipt) throws InterruptedException {
        Thread.sleep(200);
        events.shipped(new Parcel(receipt.id(), warehouse));
    }
}
