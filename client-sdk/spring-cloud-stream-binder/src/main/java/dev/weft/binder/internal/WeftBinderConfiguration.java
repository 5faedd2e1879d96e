package dev.weft.binder.internal;

import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.StreamSpec;
import dev.weft.health.BinderHealthConfiguration;
import dev.weft.health.HealthCheck;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cloud.function.context.FunctionCatalog;
import org.springframework.cloud.stream.function.BindableFunctionProxyFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** The binder's own context, a child of the application's, whose client it uses. */
@Configuration(proxyBeanMethods = false)
@Import(BinderHealthConfiguration.class)
public final class WeftBinderConfiguration {
    @Bean
    WeftBinder weftBinder(
            Weft weft,
            WeftOptions options,
            ObjectProvider<StreamSpec> declared,
            FunctionCatalog catalog,
            ObjectProvider<BindableFunctionProxyFactory> factories,
            Environment environment) {
        var settings = new Settings(environment);
        var provisioner = new Provisioner(
                weft, options, settings.streams(), declared.stream().toList());
        return new WeftBinder(weft, options, settings, new BoundFunctions(catalog, factories), provisioner);
    }

    @Bean(HealthCheck.BINDER)
    HealthCheck weftBinderHealthCheck(ObjectProvider<WeftBinder> binder) {
        return () -> {
            Map<String, String> troubles = binder.getObject().troubles();
            return new HealthCheck.Result(troubles.isEmpty(), troubles);
        };
    }
}
