package dev.weft.health;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Makes the component {@code weft} of the starter's check. */
@Configuration(proxyBeanMethods = false)
public final class ClientHealthConfiguration {
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(org.springframework.boot.actuate.health.HealthIndicator.class)
    static class OnBoot3 {
        @Bean
        @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator("weft")
        @ConditionalOnMissingBean(name = "weftHealthIndicator")
        Boot3Indicator weftHealthIndicator(@Qualifier(HealthCheck.CLIENT) HealthCheck check) {
            return new Boot3Indicator(check);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
    static class OnBoot4 {
        @Bean
        @org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator("weft")
        @ConditionalOnMissingBean(name = "weftHealthIndicator")
        Boot4Indicator weftHealthIndicator(@Qualifier(HealthCheck.CLIENT) HealthCheck check) {
            return new Boot4Indicator(check);
        }
    }
}
