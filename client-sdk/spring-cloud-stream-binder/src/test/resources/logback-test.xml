<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%level %logger{0}: %msg%n%ex{1}</pattern></encoder>
  </appender>
  <logger name="org.springframework.integration.handler.LoggingHandler" level="OFF"/>
  <logger name="org.springframework.core.annotation" level="ERROR"/>
  <root level="WARN"><appender-ref ref="console"/></root>
</configuration>
