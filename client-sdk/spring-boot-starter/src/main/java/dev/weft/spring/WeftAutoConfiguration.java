package dev.weft.spring;

import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.client.codec.Codecs;
import dev.weft.client.proxy.Publication;
import dev.weft.client.proxy.WeftClients;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.KeyValue;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.health.ClientHealthConfiguration;
import dev.weft.health.HealthCheck;
import dev.weft.spring.internal.ClientHealth;
import dev.weft.spring.internal.WeftLifecycle;
import dev.weft.spring.internal.WeftProperties;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/**
 * Connects to Weft as the {@code weft.*} properties say, and runs the {@link WeftListener}s. Its {@link WeftOptions},
 * {@link Weft}, {@link Streams}, {@link KeyValue}, {@link Codecs}, {@link WeftClients} and {@link WeftErrorHandler} give way to the application's
 * own. Each {@link StreamSpec} and {@link BucketSpec} bean is {@linkplain Streams#declare declared} at the start.
 */
@AutoConfiguration(before = ApplicationAvailabilityAutoConfiguration.class)
@EnableConfigurationProperties(WeftProperties.class)
@Import({
    CodecConfiguration.class,
    ListenerConfiguration.class,
    TransactionConfiguration.class,
    ClientHealthConfiguration.class
})
public final class WeftAutoConfiguration {
    WeftAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    WeftOptions weftOptions(
            WeftProperties properties,
            Environment environment,
            ObjectProvider<MeterRegistry> meterRegistries,
            ObjectProvider<ObservationRegistry> observationRegistries) {
        WeftOptions options = properties.toOptions(environment);
        MeterRegistry meters = meterRegistries.getIfUnique();
        if (meters != null) {
            options = options.withMetrics(meters);
        }
        ObservationRegistry observations = observationRegistries.getIfUnique();
        return observations == null ? options : options.withObservations(observations);
    }

    @Bean
    @ConditionalOnMissingBean
    Weft weft(WeftOptions options) {
        return Weft.connect(options);
    }

    @Bean
    @ConditionalOnMissingBean
    Streams weftStreams(Weft weft) {
        return weft.streams();
    }

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnSingleCandidate(BucketSpec.class)
    KeyValue weftKeyValue(Streams streams, BucketSpec bucket) {
        return streams.keyValue(bucket.name());
    }

    @Bean
    @ConditionalOnMissingBean
    WeftClients weftClients(Weft weft, Codecs codecs, Publication.Router router, Environment environment) {
        return WeftClients.of(weft)
                .withCodecs(codecs)
                .withRouter(router)
                .withPlaceholders(environment::resolveRequiredPlaceholders);
    }

    @Bean(HealthCheck.CLIENT)
    HealthCheck weftHealthCheck(WeftLifecycle lifecycle) {
        return new ClientHealth(lifecycle);
    }
}
