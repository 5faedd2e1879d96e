package dev.weft.spring;

import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.client.codec.Codecs;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.StreamSpec;
import dev.weft.spring.internal.DeclaredStreams;
import dev.weft.spring.internal.ListenerFinder;
import dev.weft.spring.internal.LoggingErrorHandler;
import dev.weft.spring.internal.WeftAvailability;
import dev.weft.spring.internal.WeftLifecycle;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** Runs the listeners, and makes the application's probes follow them. */
@Configuration(proxyBeanMethods = false)
final class ListenerConfiguration {
    @Bean
    @ConditionalOnMissingBean
    WeftErrorHandler weftErrorHandler() {
        return new LoggingErrorHandler();
    }

    @Bean
    WeftLifecycle weftLifecycle(
            Weft weft,
            WeftOptions options,
            Codecs codecs,
            WeftErrorHandler errors,
            ObjectProvider<StreamSpec> specs,
            ObjectProvider<BucketSpec> buckets,
            ConfigurableListableBeanFactory beans,
            Environment environment) {
        return new WeftLifecycle(
                weft,
                options.connectTimeout(),
                new DeclaredStreams(
                        weft,
                        Stream.concat(specs.stream(), buckets.stream().map(BucketSpec::stream))
                                .toList()),
                new ListenerFinder(beans, environment, codecs, errors));
    }

    @Bean
    @ConditionalOnMissingBean(ApplicationAvailability.class)
    @ConditionalOnBooleanProperty(name = "weft.probes", matchIfMissing = true)
    WeftAvailability applicationAvailability(ObjectProvider<WeftLifecycle> lifecycle) {
        return new WeftAvailability(lifecycle::getObject);
    }
}
