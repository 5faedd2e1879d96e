package dev.weft.binder.internal;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;
import org.springframework.integration.channel.AbstractSubscribableChannel;
import org.springframework.integration.channel.FluxMessageChannel;
import org.springframework.messaging.MessageChannel;
import org.springframework.util.ReflectionUtils;
import reactor.core.publisher.Sinks;

/** Tells whether a function still takes messages. A Flux that fails tells the sender nothing; it only unsubscribes. */
final class Subscribers {
    /**
     * A reactive channel shows its subscribers only by refusing the next message, which is too late for the one that ended
     * the Flux. Should this field go, those that it refuses become dead letters.
     */
    static final @Nullable Field SINK = ReflectionUtils.findField(FluxMessageChannel.class, null, Sinks.Many.class);

    private Subscribers() {}

    static boolean anyOn(MessageChannel channel) {
        if (channel instanceof FluxMessageChannel reactive && SINK != null) {
            ReflectionUtils.makeAccessible(SINK);
            return reactive.isRunning()
                    && ReflectionUtils.getField(SINK, reactive) instanceof Sinks.Many<?> sink
                    && sink.currentSubscriberCount() > 0;
        }
        return !(channel instanceof AbstractSubscribableChannel direct) || direct.getSubscriberCount() > 0;
    }
}
