package dev.weft.spring;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weft.client.codec.Codecs;
import dev.weft.client.codec.Jackson2Codec;
import dev.weft.client.codec.JsonCodec;
import dev.weft.spring.internal.WeftProperties;
import dev.weft.spring.internal.WeftProperties.Jackson;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import tools.jackson.databind.json.JsonMapper;

/** Writes JSON with the application's own mapper, of Jackson 3 or else of Jackson 2. */
@Configuration(proxyBeanMethods = false)
final class CodecConfiguration {
    /** The codecs of one version of Jackson, if the application has a mapper of it. */
    interface Source {
        Optional<Codecs> codecs();
    }

    @Bean
    @ConditionalOnMissingBean
    Codecs weftCodecs(
            WeftProperties properties,
            @Qualifier("weftJackson") ObjectProvider<Source> jackson,
            @Qualifier("weftJackson2") ObjectProvider<Source> jackson2) {
        if (properties.preferredJsonMapper() == Jackson.JACKSON2) {
            return codecsOf(jackson2)
                    .orElseThrow(() -> new InvalidConfigurationPropertyValueException(
                            "weft.preferred-json-mapper",
                            "jackson2",
                            "The application has no single ObjectMapper of Jackson 2. Add the dependency"
                                    + " spring-boot-jackson2, or such a bean, or mark one of several as @Primary."));
        }
        return codecsOf(jackson).or(() -> codecsOf(jackson2)).orElseGet(Codecs::defaults);
    }

    private static Optional<Codecs> codecsOf(ObjectProvider<Source> source) {
        return Optional.ofNullable(source.getIfAvailable()).flatMap(Source::codecs);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(JsonMapper.class)
    static class WithJackson {
        @Bean
        Source weftJackson(ObjectProvider<JsonMapper> mappers) {
            return () -> Optional.ofNullable(mappers.getIfUnique()).map(JsonCodec::codecs);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ObjectMapper.class)
    static class WithJackson2 {
        @Bean
        Source weftJackson2(ObjectProvider<ObjectMapper> mappers) {
            return () -> Optional.ofNullable(mappers.getIfUnique()).map(Jackson2Codec::codecs);
        }
    }
}
