package dev.weft.spring.internal;

import dev.weft.client.stream.Delivery;
import dev.weft.spring.SpringHeaders;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;

/** A message as Spring's resolvers take it. Its headers are made only if one asks for them. For one thread. */
final class Received implements Message<byte[]> {
    final dev.weft.client.Message message;

    private final @Nullable Delivery delivery;
    private @Nullable MessageHeaders headers;

    Received(dev.weft.client.Message message, @Nullable Delivery delivery) {
        this.message = message;
        this.delivery = delivery;
    }

    @Override
    public byte[] getPayload() {
        return message.payload();
    }

    @Override
    public MessageHeaders getHeaders() {
        if (headers == null) {
            Map<String, Object> all =
                    delivery == null ? SpringHeaders.read(message) : SpringHeaders.read(delivery.stored());
            if (delivery != null) {
                all.put(SpringHeaders.ATTEMPT, delivery.attempt());
            }
            headers = new MessageHeaders(all);
        }
        return headers;
    }

    @Override
    public String toString() {
        return message.toString();
    }
}
