package shop.gateway;

import dev.weft.client.Messages;
import dev.weft.client.Overflow;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.codec.ServerSentEvent;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import shop.common.Order;
import shop.common.Orders;
import shop.common.Price;
import shop.common.Pricing;
import shop.common.Receipt;

/** Turns HTTP into messages, and messages into HTTP. */
@RestController
class ShopController {
    private final Orders orders;
    private final Pricing pricing;
    private final Weft weft;

    ShopController(Orders orders, Pricing pricing, Weft weft) {
        this.orders = orders;
        this.pricing = pricing;
        this.weft = weft;
    }

    @PostMapping("/orders")
    Mono<Receipt> place(@RequestBody Order order) {
        if (order.count() < 1) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "The count must be 1 or more.");
        }
        if (!order.customer().matches("[A-Za-z0-9]{1,64}")) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "The customer must be 1 to 64 letters and digits.");
        }
        return orders.place(order)
                .switchIfEmpty(Mono.error(
                        () -> new ResponseStatusException(HttpStatus.NOT_FOUND, "No such item. See /catalog.")));
    }

    @GetMapping(path = "/catalog", produces = MediaType.APPLICATION_NDJSON_VALUE)
    Flux<Price> catalog() {
        return pricing.catalog();
    }

    /** A subscription for each visitor. A slow one is cut off, where by default it would slow the shop. */
    @GetMapping("/events")
    Flux<ServerSentEvent<String>> events() {
        Messages events = weft.subscribe("events.>", Subscribe.defaults().overflow(Overflow.FAIL));
        return Flux.merge(
                events.map(event -> ServerSentEvent.builder(event.text())
                        .event(event.subject())
                        .build()),
                events.active()
                        .thenReturn(ServerSentEvent.<String>builder()
                                .comment("listening")
                                .build()));
    }

    @ExceptionHandler
    ProblemDetail onFailure(WeftException failure) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, failure.getMessage());
    }
}
