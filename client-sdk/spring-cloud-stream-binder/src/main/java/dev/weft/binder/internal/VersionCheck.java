package dev.weft.binder.internal;

import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.context.event.ApplicationStartingEvent;
import org.springframework.cloud.stream.binder.Binder;
import org.springframework.context.ApplicationListener;

/** The binder brings the newest Spring Cloud Stream unless a BOM chooses another. On Spring Boot 3 that would fail on some missing class. */
final class VersionCheck implements ApplicationListener<ApplicationStartingEvent> {
    @Override
    public void onApplicationEvent(ApplicationStartingEvent event) {
        String boot = SpringBootVersion.getVersion();
        String stream = Binder.class.getPackage().getImplementationVersion();
        if (boot.startsWith("3.") && stream != null && stream.startsWith("5.")) {
            throw new IllegalStateException(
                    "Weft's binder has Spring Cloud Stream " + stream + ", which does not run on Spring Boot " + boot
                            + ". Import the BOM org.springframework.cloud:spring-cloud-dependencies, in a version 2025.0.");
        }
    }
}
