package dev.weft.binder.internal;

import dev.weft.client.stream.StreamSpec;
import java.time.Duration;
import java.util.List;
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

    /** How the streams that the binder adds are kept. Zero is no limit. */
    record ForStreams(
            @DefaultValue("true") boolean addStreams,
            @DefaultValue("1") int replicas,
            @DefaultValue("0") Duration maxAge,
            @DefaultValue("0") DataSize maxSize) {
        ForStreams {
            StreamSpec.of("check", "check")
                    .withReplicas(replicas)
                    .withMaxAge(maxAge)
                    .withMaxBytes(maxSize.toBytes());
        }

        StreamSpec spec(String name, String pattern) {
            return new StreamSpec(name, List.of(pattern), maxAge, maxSize.toBytes(), replicas, true);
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
