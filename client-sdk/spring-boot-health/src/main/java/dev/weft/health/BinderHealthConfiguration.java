package dev.weft.health;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Makes an indicator of the binder's check, which Spring Cloud Stream shows under {@code binders}. */
@Configuration(proxyBeanMethods = false)
public final class BinderHealthConfiguration {
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(org.springframework.boot.actuate.health.HealthIndicator.class)
    static class OnBoot3 {
        @Bean
        Boot3Indicator weftBinderHealthIndicator(@Qualifier(HealthCheck.BINDER) HealthCheck check) {
            return new Boot3Indicator(check);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
    static class OnBoot4 {
        @Bean
        Boot4Indicator weftBinderHealthIndicator(@Qualifier(HealthCheck.BINDER) HealthCheck check) {
            return new Boot4Indicator(check);
        }
    }
}
