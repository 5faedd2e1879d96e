package dev.weft.spring;

import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.client.codec.Codecs;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.StreamSpec;
import dev.weft.spring.internal.Containers;
import dev.weft.spring.internal.DeclaredStreams;
import dev.weft.spring.internal.ListenerFinder;
import dev.weft.spring.internal.ListenersEndpoint;
import dev.weft.spring.internal.LoggingErrorHandler;
import dev.weft.spring.internal.WeftAvailability;
import dev.weft.spring.internal.WeftLifecycle;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.context.ConfigurableApplicationContext;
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
    DeclaredStreams weftDeclaredStreams(
            Weft weft, ObjectProvider<StreamSpec> specs, ObjectProvider<BucketSpec> buckets) {
        return new DeclaredStreams(
                weft,
                Stream.concat(specs.stream(), buckets.stream().map(BucketSpec::stream))
                        .toList());
    }

    @Bean
    Containers weftListeners(
            Weft weft,
            WeftOptions options,
            Codecs codecs,
            ObjectProvider<WeftErrorHandler> errors,
            DeclaredStreams streams,
            ConfigurableListableBeanFactory beans,
            Environment environment) {
        return new Containers(
                new ListenerFinder(beans, environment, codecs, errors, weft, options.closeTimeout(), streams));
    }

    @Bean
    WeftLifecycle weftLifecycle(
            Weft weft,
            WeftOptions options,
            DeclaredStreams streams,
            Containers listeners,
            ConfigurableApplicationContext context) {
        return new WeftLifecycle(weft, options, streams, listeners, context::isClosed);
    }

    @Bean
    @ConditionalOnMissingBean(ApplicationAvailability.class)
    @ConditionalOnBooleanProperty(name = "weft.probes", matchIfMissing = true)
    WeftAvailability applicationAvailability(ObjectProvider<WeftLifecycle> lifecycle) {
        return new WeftAvailability(lifecycle::getObject);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class EndpointConfiguration {
        @Bean
        @ConditionalOnAvailableEndpoint
        ListenersEndpoint weftListenersEndpoint(WeftListeners listeners) {
            return new ListenersEndpoint(listeners);
        }
    }
}
