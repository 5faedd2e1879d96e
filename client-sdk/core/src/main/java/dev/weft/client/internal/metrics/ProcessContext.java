package dev.weft.client.internal.metrics;

import dev.weft.client.Message;
import io.micrometer.common.KeyValue;
import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import org.jspecify.annotations.Nullable;

/**
 * The context of one message's observation. It shares the tags that all messages of a subscription have, which Micrometer would put in a
 * map and sort again for each. Handlers and filters can still replace and remove them.
 */
final class ProcessContext extends ReceiverContext<Message> {
    private volatile KeyValues shared;

    ProcessContext(Kind kind, Message message, KeyValues shared) {
        super((carrier, key) -> carrier.headers().get(key), kind);
        this.shared = shared;
        setCarrier(message);
    }

    @Override
    public KeyValues getLowCardinalityKeyValues() {
        return shared.and(super.getLowCardinalityKeyValues());
    }

    @Override
    public @Nullable KeyValue getLowCardinalityKeyValue(String key) {
        for (KeyValue each : getLowCardinalityKeyValues()) {
            if (each.getKey().equals(key)) {
                return each;
            }
        }
        return null;
    }

    @Override
    public synchronized Observation.Context removeLowCardinalityKeyValue(String key) {
        shared = KeyValues.of(
                shared.stream().filter(each -> !each.getKey().equals(key)).toList());
        return super.removeLowCardinalityKeyValue(key);
    }
}
