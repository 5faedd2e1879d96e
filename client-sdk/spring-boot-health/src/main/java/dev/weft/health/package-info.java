/** Shows a {@link dev.weft.health.HealthCheck} through Actuator, whose types Spring Boot 4 has moved. */
@NullMarked
package dev.weft.health;

import org.jspecify.annotations.NullMarked;
