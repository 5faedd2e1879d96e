package dev.weft.system.lab;

/** The versions of Spring Boot that a service may have. */
public enum SpringBoot {
    V3("3.5.16", "2025.0.1", "spring-boot-actuator-autoconfigure"),
    V4("4.2.0", "2026.0.0", "spring-boot-micrometer-tracing-opentelemetry");

    public final String version;
    private final String cloud;
    private final String tracing;

    SpringBoot(String version, String cloud, String tracing) {
        this.version = version;
        this.cloud = cloud;
        this.tracing = tracing;
    }

    /** Changes a pom for the newest as the manual and the examples say to. */
    String adapt(String pom) {
        return pom.replace(">" + V4.version + "<", ">" + version + "<")
                .replace(">" + V4.cloud + "<", ">" + cloud + "<")
                .replace(">" + V4.tracing + "<", ">" + tracing + "<");
    }
}
