package dev.weft.health;

import java.util.Map;

/** What a health indicator says, on any version of Spring Boot. */
public interface HealthCheck {
    /** The name of the starter's bean. */
    String CLIENT = "weftHealthCheck";

    /** The name of the binder's bean. */
    String BINDER = "weftBinderHealthCheck";

    record Result(boolean isUp, Map<String, ?> details) {}

    Result check();
}
