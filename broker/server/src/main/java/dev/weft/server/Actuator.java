package dev.weft.server;

import ch.qos.logback.classic.Level;
import dev.weft.fabric.Text;
import dev.weft.protocol.tls.TlsDirectory;
import dev.weft.protocol.tls.TlsServer;
import dev.weft.server.status.StatusPage;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.Map;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.jackson.JacksonEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementContextAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.HealthEndpointAutoConfiguration;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.http.codec.autoconfigure.CodecsAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.prometheus.PrometheusMetricsExportAutoConfiguration;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.boot.reactor.netty.autoconfigure.NettyReactiveWebServerAutoConfiguration;
import org.springframework.boot.webflux.autoconfigure.HttpHandlerAutoConfiguration;
import org.springframework.boot.webflux.autoconfigure.WebFluxAutoConfiguration;
import org.springframework.boot.webflux.autoconfigure.actuate.endpoint.web.WebFluxHealthEndpointExtensionAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Serves a broker's health, metrics and status page over HTTP, in a Spring Boot application. */
final class Actuator implements AutoCloseable {
    private static final String SPRING_LOG = "org.springframework";

    private final ConfigurableApplicationContext context;
    private final Probes probes;
    private final String host;

    /** Naming the few parts that are needed starts faster than testing the conditions of all. */
    @Configuration(proxyBeanMethods = false)
    @ImportAutoConfiguration({
        NettyReactiveWebServerAutoConfiguration.class,
        HttpHandlerAutoConfiguration.class,
        WebFluxAutoConfiguration.class,
        JacksonAutoConfiguration.class,
        CodecsAutoConfiguration.class,
        EndpointAutoConfiguration.class,
        JacksonEndpointAutoConfiguration.class,
        WebEndpointAutoConfiguration.class,
        ManagementContextAutoConfiguration.class,
        HealthContributorRegistryAutoConfiguration.class,
        HealthEndpointAutoConfiguration.class,
        WebFluxHealthEndpointExtensionAutoConfiguration.class,
        MetricsAutoConfiguration.class,
        PrometheusMetricsExportAutoConfiguration.class
    })
    static class Parts {}

    private Actuator(ConfigurableApplicationContext context, Probes probes, String host) {
        this.context = context;
        this.probes = probes;
        this.host = host;
    }

    static Actuator start(
            InetSocketAddress address,
            ServerSettings settings,
            Brokers brokers,
            PartitionMetrics metrics,
            Reloads reloads) {
        String host =
                address.getHostString().contains(":") ? "[" + address.getHostString() + "]" : address.getHostString();
        // A failure is reported in one line below, so Spring's own account of it is not wanted.
        Logging.setLevel(SPRING_LOG, Level.OFF);
        Path tlsDir = settings.broker().tlsDir();
        TlsDirectory tls = tlsDir == null ? null : TlsDirectory.ofBroker(tlsDir);
        var probes = new Probes(brokers, tls);
        try {
            SpringApplication application = application(address, probes);
            application.addInitializers(starting -> addRoutes(starting.getBeanFactory(), settings, brokers));
            if (tls != null) {
                application.addInitializers(
                        starting -> addHttps(starting.getBeanFactory(), new TlsServer(tls), reloads));
            }
            ConfigurableApplicationContext context = application.run();
            metrics.register(
                    brokers.all(),
                    brokers.stores(),
                    new FileMetrics(tls, reloads),
                    context.getBean(PrometheusMeterRegistry.class));
            return new Actuator(context, probes, host);
        } catch (UnknownHostException | RuntimeException e) {
            probes.close();
            throw ServerException.failure(
                    "Cannot serve HTTP on " + Text.quoted(host + ":" + address.getPort()) + ": "
                            + LogLines.rootCause(e).getMessage()
                            + ". Give --http an address of this host and a free port.",
                    e);
        } finally {
            Logging.setLevel(SPRING_LOG, null);
        }
    }

    /** As bound, so with the port that was chosen for port 0. */
    String url() {
        return "http://" + host + ":" + context.getEnvironment().getProperty("local.server.port");
    }

    @Override
    public void close() {
        probes.close();
        context.close();
    }

    private static void addRoutes(ConfigurableListableBeanFactory beans, ServerSettings settings, Brokers brokers) {
        var inspectors = new Inspectors(brokers, settings.statusPage());
        beans.registerSingleton(
                "metrics", PartitionMetrics.route(() -> beans.getBean(PrometheusMeterRegistry.class), inspectors));
        if (settings.statusPage()) {
            beans.registerSingleton("statusPage", StatusPage.routes(brokers.all(), inspectors::partitionsFor));
        }
    }

    private static void addHttps(ConfigurableListableBeanFactory beans, TlsServer tls, Reloads reloads) {
        reloads.repeat(tls::review);
        NettyServerCustomizer https = server ->
                server.doOnChannelInit((_, channel, _) -> channel.pipeline().addFirst(new OptionalTls(tls)));
        beans.registerSingleton("https", https);
    }

    private static SpringApplication application(InetSocketAddress address, Probes probes) throws UnknownHostException {
        System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
        System.setProperty("reactor.netty.ioWorkerCount", "1");

        // Empty but for these, so that a SERVER_PORT or application.yml meant for another program opens nothing here.
        var environment = new AbstractEnvironment() {};
        Map<String, Object> properties = Map.of(
                "server.address", InetAddress.getByName(address.getHostString()).getHostAddress(),
                "server.port", address.getPort(),
                "server.shutdown", "immediate",
                "server.netty.idle-timeout", "2m",
                "spring.config.location", "",
                "spring.web.resources.add-mappings", false,
                "management.endpoints.web.exposure.include", "health");
        environment.getPropertySources().addFirst(new MapPropertySource("weft", properties));
        environment.getPropertySources().addFirst(new MapPropertySource("probes", probes.properties()));

        var application = new SpringApplication(Parts.class);
        application.setEnvironment(environment);
        application.setWebApplicationType(WebApplicationType.REACTIVE);
        application.setBannerMode(Banner.Mode.OFF);
        application.setLogStartupInfo(false);
        application.setRegisterShutdownHook(false);
        application.addInitializers(context -> probes.register(context.getBeanFactory()));
        return application;
    }
}
