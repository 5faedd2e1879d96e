package shop.common;

import dev.weft.client.proxy.WeftPublish;
import reactor.core.publisher.Mono;

/** What the services announce, to whoever listens. */
public interface Events {
    @WeftPublish("events.placed")
    Mono<Void> placed(Receipt receipt);

    @WeftPublish("events.shipped")
    void shipped(Parcel parcel);
}
