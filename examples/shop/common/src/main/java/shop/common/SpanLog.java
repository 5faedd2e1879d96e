package shop.common;

import io.opentelemetry.exporter.logging.otlp.OtlpJsonLoggingSpanExporter;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.annotation.Bean;

/** Exports spans to the log, as OTLP JSON, so that they can be seen without a collector. */
@AutoConfiguration
@ConditionalOnBooleanProperty("shop.spans")
class SpanLog {
    @Bean
    SpanExporter spanExporter() {
        return OtlpJsonLoggingSpanExporter.create();
    }
}
