package shop.common;

import dev.weft.client.proxy.WeftRequest;
import reactor.core.publisher.Mono;

/** The order service, as its callers see it. */
public interface Orders {
    /** Empty if the item is not for sale. */
    @WeftRequest("orders.place")
    Mono<Receipt> place(Order order);
}
