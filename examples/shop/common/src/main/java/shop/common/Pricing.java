package shop.common;

import dev.weft.client.proxy.WeftRequest;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The pricing service, as its callers see it. */
public interface Pricing {
    /** Empty if the item is not for sale. */
    @WeftRequest("pricing.quote")
    Mono<Price> quote(Order order);

    @WeftRequest("pricing.catalog")
    Flux<Price> catalog();
}
