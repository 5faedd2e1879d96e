package dev.weft.binder.internal;

import dev.weft.client.stream.StreamSpec;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;
import org.springframework.util.unit.DataSize;

/** Reads the binder's properties. One that it does not know is an error, since it may have been meant for another binder. */
final class Settings {
    static final String DEFAULTS = "spring.cloud.stream.weft.default";
    private static final String PREFIX = "spring.cloud.stream.weft.";

    private final Binder properties;

    /** How the streams that the binder adds are kept. Zero is no limit, and what is not set is left as it is. */
    record ForStreams(
            @DefaultValue("true") boolean addStreams,
            @Nullable Integer replicas,
            @Nullable Duration maxAge,
            @Nullable DataSize maxSize) {
        ForStreams {
            apply(StreamSpec.of("check", "check"), replicas, maxAge, maxSize);
        }

        boolean changesStreams() {
            return addStreams && (replicas != null || maxAge != null || maxSize != null);
        }

        StreamSpec spec(String name, String pattern) {
            return applyTo(StreamSpec.of(name, pattern));
        }

        StreamSpec applyTo(StreamSpec spec) {
            return apply(spec, replicas, maxAge, maxSize);
        }

        private static StreamSpec apply(
                StreamSpec spec, @Nullable Integer replicas, @Nullable Duration maxAge, @Nullable DataSize maxSize) {
            return spec.withReplicas(replicas == null ? spec.replicas() : replicas)
                    .withMaxAge(maxAge == null ? spec.maxAge() : maxAge)
                    .withMaxBytes(maxSize == null ? spec.maxBytes() : maxSize.toBytes());
        }
    }

    Settings(Environment environment) {
        properties = Binder.get(environment);
    }

    ForStreams streams() {
        return properties.bindOrCreate(PREFIX + "binder", Bindable.of(ForStreams.class), strict());
    }

    BindingSettings binding(String name) {
        var settings = new BindingSettings();
        for (String prefix : List.of(DEFAULTS, PREFIX + "bindings." + name)) {
            properties.bind(ConfigurationPropertyName.adapt(prefix, '.'), Bindable.ofInstance(settings), strict());
        }
        return settings;
    }

    private static BindHandler strict() {
        return new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
    }
}
